// The report of a kernel that failed.
#include <errno.h>
#include <regex.h>
#include <stdlib.h>

#include "cli/references.h"
#include "cli/report.h"
#include "cli/spelling.h"
#include "generator/files.h"

static void print_command(FILE *stream, const struct options *options, const struct result *result) {
    const struct generator_options *inputs = &options->generator;
    const struct generated_kernel *kernel = &result->candidate.kernel;
    fprintf(stream, "\nreproduce: kernmint verify%s", result->emulated ? " --emulate" : "");
    if (options->device)
        print_argument(stream, " --device", options->device);
    for (size_t i = 0; i < inputs->include_dirs.count; i++)
        print_argument(stream, " -I", inputs->include_dirs.items[i]);
    if (result->candidate.path) {
        print_argument(stream, "", result->candidate.path);
        return;
    }
    print_argument(stream, " --target", kernel->target);
    if (inputs->tuning) // naming the variant would look for another entry
        print_argument(stream, " --tuning", inputs->tuning);
    if (inputs->variant || (!kernel->spec && !inputs->tuning))
        print_argument(stream, " --variant", kernel->variant);
    if (options->kernel && kernel->spec)
        print_argument(stream, " --kernel", options->kernel);
    if (kernel->spec)
        print_argument(stream, "", kernel->spec);
    else
        fprintf(stream, " %s", result->candidate.manifest.problem);
}

// The line of the log's first error, or 0. Compilers say ":LINE:COLUMN:", before or after the word.
static size_t first_error_line(const char *log) {
    regex_t pattern;
    regmatch_t parts[1];
    if (regcomp(&pattern, ":[0-9]+:[0-9]+: (fatal )?error|^error: [^ ]*:[0-9]+:[0-9]+[: ]", REG_EXTENDED | REG_NEWLINE))
        return 0;
    const bool found = regexec(&pattern, log, 1, parts, 0) == 0;
    regfree(&pattern);
    for (const char *colon = found ? log + parts[0].rm_so : nullptr; colon; colon = strchr(colon + 1, ':'))
        if (*colon == ':' && colon[1] >= '0' && colon[1] <= '9')
            return strtoul(colon + 1, nullptr, 10);
    return 0;
}

static void print_build_failure(FILE *stream, struct candidates *candidates, const struct result *result) {
    const struct candidate *candidate = &result->candidate;
    const char *log = result->outcome.error.message;
    const size_t line = first_error_line(log);
    const char *text = text_from_line(candidate->kernel.source, line);
    fputs("does not build", stream);
    if (text) {
        char *origin = candidates_locate(candidates, candidate, line);
        fprintf(stream, ": %s:%zu%s%s", candidate->manifest.source, line, origin ? ", from " : "",
                origin ? origin : "");
        fprintf(stream, "\n%.*s", (int)strcspn(text, "\n"), text);
        free(origin);
    }
    size_t length = strlen(log);
    while (length && log[length - 1] == '\n')
        length--;
    fprintf(stream, "\n%.*s", (int)length, log);
}

static bool save_text(const char *folder, const char *name, const char *text) {
    char *path = path_join(folder, name);
    FILE *file = fopen(path, "we");
    free(path);
    if (!file)
        return false;
    const bool written = fputs(text, file) >= 0;
    return fclose(file) == 0 && written;
}

static void keep_lost_inputs(FILE *stream, const struct result *result) {
    const struct km_manifest *manifest = &result->candidate.manifest;
    struct km_reference reference;
    struct km_error error;
    bool ok = reference_open(manifest, &reference, &error);
    if (ok) {
        ok = km_save_inputs(manifest, &reference, result->outcome.lost_inputs, result->kept, &error);
        reference.close(reference.context);
    }
    if (!ok)
        fprintf(stream, "\n%s", error.message);
}

// The worker has saved the tensors, if it lived.
static void keep(FILE *stream, const struct result *result) {
    const struct candidate *candidate = &result->candidate;
    char *name = string_format("%s.%s.json", candidate->kernel.name, candidate->kernel.target);
    if (folder_create(result->kept) && save_text(result->kept, candidate->manifest.source, candidate->kernel.source) &&
        save_text(result->kept, name, candidate->kernel.manifest))
        fprintf(stream, "\nkept in %s", result->kept);
    else
        fprintf(stream, "\ncannot write in %s: %s", result->kept, strerror(errno));
    free(name);
    if (result->outcome.has_lost_inputs && result->outcome.error.cause == KM_KERNEL_FAULT)
        keep_lost_inputs(stream, result);
}

char *explain_failure(struct candidates *candidates, const struct result *result) {
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = must(open_memstream(&text, &size));
    if (result->outcome.error.cause == KM_BUILD_FAILED)
        print_build_failure(stream, candidates, result);
    else
        fputs(result->outcome.error.message, stream);
    print_command(stream, candidates->options, result);
    if (result->kept)
        keep(stream, result);
    fclose(stream);
    return must(text);
}
