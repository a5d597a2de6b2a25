#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "generator/batch.h"
#include "generator/files.h"
#include "generator/suggest.h"

enum kind { FLAG, TEXT, LIST, JOBS, SIZE, SEED, SECONDS, SHARD };

struct option_row {
    const char *name;
    char letter;
    unsigned group; // 0: every command
    enum kind kind;
    size_t field;
    const char *value;
    const char *help;
};

#define FIELD(name) offsetof(struct options, name)

static const struct option_row rows[] = {
    {"output", 'o', TAKES_OUTPUT, TEXT, FIELD(output_dir), "DIR", "where kernels go (default: generated)"},
    {"check", 0, TAKES_OUTPUT, FLAG, FIELD(check), "", "change nothing; print a diff and exit 1 if DIR is stale"},
    {"prune", 0, TAKES_OUTPUT, FLAG, FIELD(prune), "", "delete the other files that kernmint generated in DIR"},
    {"depfile", 0, TAKES_OUTPUT, TEXT, FIELD(depfile), "FILE", "write a Make rule that names every file read"},
    {"depfile-target", 0, TAKES_OUTPUT, TEXT, FIELD(depfile_target), "FILE", "its target (default: the outputs)"},
    {"embed", 0, TAKES_OUTPUT, TEXT, FIELD(embed), "c|cxx", "also write headers: a launcher, or a C++ raw string"},
    {"namespace", 0, TAKES_OUTPUT, TEXT, FIELD(cxx_namespace), "A::B", "for --embed cxx (default: kernmint)"},
    {"output", 'o', TAKES_WORDS, TEXT, FIELD(output_dir), "DIR", "your folder (default: the first -I, or else .)"},
    {"in", 'i', TAKES_TENSORS, LIST, FIELD(tensors_in), "PATH", "BUFFER=FILE, or a folder with a BUFFER.npy for each"},
    {"out", 'o', TAKES_TENSORS, LIST, FIELD(tensors_out), "PATH", "the same for outputs; FILE.npy if there is one"},
    {"kernel", 0, TAKES_DEVICE, TEXT, FIELD(kernel), "NAME", "only the kernel of this name"},
    {"target", 0, TAKES_INPUTS, TEXT, FIELD(generator.target), "T", "generate for this target only"},
    {"variant", 0, TAKES_INPUTS, TEXT, FIELD(generator.variant), "V", "use this variant; `all`: each that applies"},
    {"include", 'I', TAKES_INPUTS | TAKES_WORDS, LIST, FIELD(generator.include_dirs), "DIR",
     "look for templates here first"},
    {"sample", 0, TAKES_INPUTS, SIZE, FIELD(generator.sample), "N", "take only N of the problems, drawn at random"},
    {"seed", 0, TAKES_INPUTS, SEED, FIELD(generator.seed), "S", "the seed of --sample (default: 0)"},
    {"tuning", 0, TAKES_INPUTS, TEXT, FIELD(generator.tuning), "FILE", "the tuning file, which `tune` writes"},
    {"budget", 0, TAKES_BUDGET, SECONDS, FIELD(budget_seconds), "SECONDS", "stop by then; the next run resumes"},
    {"jobs", 'j', TAKES_INPUTS, JOBS, FIELD(jobs), "N", "build and run at most N kernels at a time"},
    {"device", 0, TAKES_DEVICE, TEXT, FIELD(device), "TEXT", "part of a platform's or a device's name"},
    {"timeout", 0, TAKES_DEVICE, SECONDS, FIELD(timeout_seconds), "SECONDS", "fail a kernel that takes longer"},
    {"emulate", 0, TAKES_VERIFY | TAKES_EMULATE, FLAG, FIELD(emulate), "", "run `nvidia` kernels without a GPU"},
    {"keep", 0, TAKES_VERIFY, TEXT, FIELD(keep_dir), "DIR", "save the source, manifest and tensors of failures"},
    {"junit", 0, TAKES_VERIFY, TEXT, FIELD(junit_file), "FILE", "write a JUnit XML report"},
    {"shard", 0, TAKES_SHARD, SHARD, FIELD(shard), "I/N", "run only part I of N of the kernels; I is from 1"},
    {"html", 0, TAKES_PAGE, TEXT, FIELD(html_file), "FILE", "write a page with the table and bars"},
    {"against", 0, TAKES_PAGE, LIST, FIELD(against), "FILE", "compare with this output of --json, and its peers"},
    {"markdown", 0, TAKES_FOLDERS, FLAG, FIELD(markdown), "", "print Markdown, for a pull request"},
    {"json", 0, 0, FLAG, FIELD(json), "", "print one JSON object per line"},
    {"help", 'h', 0, FLAG, FIELD(help), "", "print this text"},
};

enum { ROW_COUNT = sizeof rows / sizeof *rows, FIRST_LONG_CODE = 256 };

static bool takes(const struct command *command, const struct option_row *row) {
    return !row->group || (command->takes & row->group);
}

static int code_of(const struct option_row *row) {
    return row->letter ? row->letter : FIRST_LONG_CODE + (int)(row - rows);
}

static enum status store_integer(const struct option_row *row, const char *text, void *field) {
    char *end = nullptr;
    errno = 0;
    const unsigned long long value = strtoull(text, &end, 10);
    const bool in_range = row->kind == SEED || (value > 0 && value <= INT_MAX);
    if (!isdigit((unsigned char)*text) || *end || errno || !in_range)
        return complain(STATUS_BAD_INPUT, "kernmint: --%s needs a %swhole number, not '%s'", row->name,
                        row->kind == SEED ? "" : "positive ", text);
    if (row->kind == JOBS)
        *(unsigned *)field = (unsigned)value;
    else if (row->kind == SIZE)
        *(size_t *)field = (size_t)value;
    else
        *(uint64_t *)field = value;
    return STATUS_OK;
}

static enum status store_seconds(const struct option_row *row, const char *text, double *field) {
    char *end = nullptr;
    *field = strtod(text, &end);
    if (*end || !(*field > 0 && *field <= 1e6))
        return complain(STATUS_BAD_INPUT, "kernmint: --%s needs a positive number of seconds, not '%s'", row->name,
                        text);
    return STATUS_OK;
}

static enum status store_shard(const char *text, struct shard *shard) {
    char *end = nullptr;
    shard->number = isdigit((unsigned char)*text) ? strtoul(text, &end, 10) : 0;
    shard->count = end && *end == '/' && isdigit((unsigned char)end[1]) ? strtoul(end + 1, &end, 10) : 0;
    if (!shard->number || shard->number > shard->count || shard->count > INT_MAX || *end)
        return complain(STATUS_BAD_INPUT, "kernmint: --shard needs I/N with I from 1 to N, such as 2/4, not '%s'",
                        text);
    return STATUS_OK;
}

static enum status store(const struct option_row *row, const char *text, struct options *options) {
    void *field = (char *)options + row->field;
    if (row->kind != FLAG && !*text)
        return complain(STATUS_BAD_INPUT, "kernmint: --%s needs a value", row->name);
    switch (row->kind) {
    case FLAG:
        *(bool *)field = true;
        return STATUS_OK;
    case TEXT:
        *(const char **)field = text;
        return STATUS_OK;
    case LIST:
        strings_add(field, text);
        return STATUS_OK;
    case SECONDS:
        return store_seconds(row, text, field);
    case SHARD:
        return store_shard(text, field);
    default:
        return store_integer(row, text, field);
    }
}

static enum status reject_option(const struct command *command, const char *argument) {
    struct strings known = {};
    for (const struct option_row *row = rows; row < rows + ROW_COUNT; row++) {
        char *spelling = string_format("--%s", row->name);
        if (takes(command, row))
            strings_add(&known, spelling);
        free(spelling);
    }
    char *word = must(strndup(argument, strcspn(argument, "=")));
    char *hint = suggest(word, &known);
    if (strings_contain(&known, word))
        complain(STATUS_BAD_INPUT, "kernmint: %s takes no value", word);
    else
        complain(STATUS_BAD_INPUT, "kernmint: %s has no option %s%s", command->name, word, hint);
    free(hint);
    free(word);
    strings_free(&known);
    return STATUS_BAD_INPUT;
}

static struct strings *list_for_file(const struct command *command, const char *path, struct options *options) {
    if (ends_with(path, ".json"))
        return command->takes & TAKES_MANIFESTS ? &options->manifests : nullptr;
    return ends_with(path, ".lua") ? &options->generator.specs : nullptr;
}

// Returns how many inputs the folder and those below it hold, or -1 after an error.
static long add_folder(const struct command *command, const char *folder, int depth, struct options *options) {
    struct strings names = {};
    if (depth > 32 || !folder_list(folder, &names)) {
        complain(STATUS_BAD_INPUT, "kernmint: cannot read %s: %s", folder, strerror(depth > 32 ? ELOOP : errno));
        return -1;
    }
    long total = 0;
    for (size_t i = 0; i < names.count && total >= 0; i++) {
        char *path = path_join(folder, names.items[i]);
        struct strings *list = list_for_file(command, path, options);
        if (is_folder(path)) {
            const long below = add_folder(command, path, depth + 1, options);
            total = below < 0 ? -1 : total + below;
        } else if (list) {
            strings_add(list, path);
            total++;
        }
        free(path);
    }
    strings_add(&options->folders, folder);
    strings_free(&names);
    return total;
}

static enum status add_input(const struct command *command, const char *path, struct options *options) {
    const bool is_word = command->takes & (TAKES_WORDS | TAKES_FOLDERS);
    if (is_word || ((command->takes & TAKES_TENSORS) && ends_with(path, ".npy"))) {
        strings_add(is_word ? &options->words : &options->tensors_in, path);
        return STATUS_OK;
    }
    if (!(command->takes & TAKES_INPUTS))
        return complain(STATUS_BAD_INPUT, "kernmint: %s takes no input, but got '%s'", command->name, path);
    if (is_folder(path)) {
        const long count = add_folder(command, path, 0, options);
        if (count == 0)
            complain(STATUS_BAD_INPUT, "kernmint: %s holds no specs (*.lua)%s", path,
                     command->takes & TAKES_MANIFESTS ? " or manifests (*.json)" : "");
        return count > 0 ? STATUS_OK : STATUS_BAD_INPUT;
    }
    struct strings *list = list_for_file(command, path, options);
    if (!list && ends_with(path, ".json"))
        return complain(STATUS_BAD_INPUT, "kernmint: %s takes specs, not the manifest %s", command->name, path);
    strings_add(list ? list : &options->generator.specs, path);
    return STATUS_OK;
}

static enum status parse_own_arguments(const struct command *command, int argc, char **argv, struct options *options) {
    struct option long_options[ROW_COUNT + 1] = {{0}}, *next_option = long_options;
    char letters[2 * ROW_COUNT + 3] = "-:", *next_letter = letters + 2; // inputs in order; no getopt messages
    for (const struct option_row *row = rows; row < rows + ROW_COUNT; row++) {
        if (!takes(command, row))
            continue;
        *next_option++ = (struct option){row->name, row->kind != FLAG, nullptr, code_of(row)};
        if (row->letter)
            *next_letter++ = row->letter;
        if (row->letter && row->kind != FLAG)
            *next_letter++ = ':';
    }
    enum status status = STATUS_OK;
    optind = 0;
    for (int code, at = 1; !status && (code = getopt_long(argc, argv, letters, long_options, nullptr)) != -1;
         at = optind) {
        if (code == 1)
            status = add_input(command, optarg, options);
        else if (code == ':')
            status = complain(STATUS_BAD_INPUT, "kernmint: %s needs a value", argv[at]);
        else if (code == '?')
            status = reject_option(command, argv[at]);
        for (const struct option_row *row = rows; row < rows + ROW_COUNT; row++)
            if (code == code_of(row) && takes(command, row))
                status = store(row, optarg, options);
    }
    for (int i = optind; !status && i < argc; i++) // after `--`
        status = add_input(command, argv[i], options);
    return status;
}

enum status options_parse(const struct command *command, int argc, char **argv, struct options *options) {
    *options = (struct options){};
    int own = 1;
    while (own < argc && !((command->takes & TAKES_INPUTS) && batch_is_driver(argv[own])))
        own++;
    for (int i = own; i < argc; i++)
        strings_add(&options->generator.benchdnn, argv[i]);
    const enum status status = parse_own_arguments(command, own, argv, options);
    const bool has_input = options->generator.specs.count || options->manifests.count || own < argc;
    if (!status && !options->help && (command->takes & TAKES_INPUTS) && !has_input)
        return complain(STATUS_BAD_INPUT, "kernmint: %s needs an input, for example: %s", command->name,
                        command->example);
    return status;
}

void options_print_help(const struct command *command) {
    const bool has_inputs = command->takes & TAKES_INPUTS;
    const char *operands = has_inputs                       ? " INPUT..."
                           : command->takes & TAKES_WORDS   ? " variant OP NAME | op NAME"
                           : command->takes & TAKES_FOLDERS ? " OLD NEW"
                                                            : "";
    printf("Usage: kernmint %s [OPTIONS]%s\n\n%s\n\n", command->name, operands, command->summary);
    if (has_inputs)
        printf("INPUT is spec files%s, folders of them, or benchdnn arguments: everything from\n"
               "--conv, --deconv, --binary or --reorder to the end of the line.\n\n",
               command->takes & TAKES_MANIFESTS ? ", manifests" : "");
    puts("Options:");
    for (const struct option_row *row = rows; row < rows + ROW_COUNT; row++) {
        if (!takes(command, row))
            continue;
        const int width = row->letter ? printf("  -%c, --%s %s", row->letter, row->name, row->value)
                                      : printf("      --%s %s", row->name, row->value);
        printf("%*s%s\n", 29 - width, "", row->help);
    }
    printf("\nExample:\n  %s\n", command->example);
}

void options_free(struct options *options) {
    strings_free(&options->generator.include_dirs);
    strings_free(&options->generator.specs);
    strings_free(&options->generator.benchdnn);
    strings_free(&options->manifests);
    strings_free(&options->folders);
    strings_free(&options->words);
    strings_free(&options->against);
    strings_free(&options->tensors_in);
    strings_free(&options->tensors_out);
}
