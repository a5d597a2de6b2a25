#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/launcher.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "generator/depfile.h"
#include "generator/embed.h"
#include "generator/files.h"
#include "generator/output.h"

enum { PROBLEMS_PER_PROGRESS = 64 };

static bool embeds(const struct options *options, const char *language) {
    return options->embed && strcmp(options->embed, language) == 0;
}

static enum status check_usage(const struct options *options) {
    if (options->embed && !embeds(options, "c") && !embeds(options, "cxx"))
        return complain(STATUS_BAD_INPUT, "kernmint: --embed takes c or cxx, not '%s'", options->embed);
    if (options->depfile_target && !options->depfile)
        return complain(STATUS_BAD_INPUT, "kernmint: --depfile-target needs --depfile");
    if (options->cxx_namespace && !embeds(options, "cxx"))
        return complain(STATUS_BAD_INPUT, "kernmint: --namespace needs --embed cxx");
    if (options->cxx_namespace && !is_namespace(options->cxx_namespace))
        return complain(STATUS_BAD_INPUT, "kernmint: --namespace takes a name such as a::b, not '%s'",
                        options->cxx_namespace);
    return STATUS_OK;
}

static void report(const struct options *options, const struct generated_kernel *kernel, bool is_stale) {
    if (options->json) {
        const char *status = kernel->skip ? "skip" : is_stale ? "fail" : "pass";
        const char *reason = kernel->skip ? kernel->skip : is_stale ? "its files are stale or missing" : "";
        print_json_line(json_pack("{ss ss ss ss ss ss}", "name", kernel->name, "problem", kernel->problem, "target",
                                  kernel->target, "variant", kernel->variant, "status", status, "reason", reason));
    } else if (kernel->skip) {
        fprintf(stderr, "skip %s.%s: %s\n", kernel->name, kernel->target, kernel->skip);
    }
}

// nullptr after an error.
static char *header_of(const struct options *options, const struct generated_kernel *kernel) {
    if (embeds(options, "c"))
        return launcher_header(kernel);
    return embed_cxx(kernel, options->cxx_namespace ? options->cxx_namespace : "kernmint");
}

static enum status add_kernel(const struct options *options, struct output *output,
                              const struct generated_kernel *kernel, bool *is_stale) {
    char *header = options->embed ? header_of(options, kernel) : nullptr;
    if (options->embed && !header)
        return STATUS_BAD_INPUT;
    const char *const extensions[] = {"cl", "json", embeds(options, "c") ? "h" : "hpp"};
    const char *const texts[] = {kernel->source, kernel->manifest, header};
    enum status status = STATUS_OK;
    for (int i = 0; !status && i < (header ? 3 : 2); i++) {
        char *name = string_format("%s.%s.%s", kernel->name, kernel->target, extensions[i]);
        *is_stale |= options->check && !output_is_current(output, name, texts[i]);
        status = kernel->repeat ? STATUS_OK : output_add(output, name, texts[i]);
        free(name);
    }
    free(header);
    return status;
}

// A folder is a dependency too, since a new spec in it changes the output.
static enum status add_depfile(const struct options *options, const struct generator *generator,
                               struct output *output) {
    const struct strings *files_read = generator_files_read(generator);
    struct strings inputs = {};
    for (size_t i = 0; i < files_read->count; i++)
        strings_add(&inputs, files_read->items[i]);
    for (size_t i = 0; i < options->folders.count; i++)
        if (!is_same_file(options->folders.items[i], output->folder))
            strings_add(&inputs, options->folders.items[i]);
    add_override_folders(&options->generator.include_dirs, files_read, &inputs);
    const enum status status = output_add_depfile(output, options->depfile, options->depfile_target, &inputs);
    strings_free(&inputs);
    return status;
}

static enum status generate(const struct options *options, struct generator *generator, struct output *output) {
    enum status status = STATUS_OK;
    struct generated_kernel kernel;
    for (size_t problems = 0, last = SIZE_MAX; !status && generator_next(generator, &kernel, &status);) {
        if (kernel.index != last && ++problems % PROBLEMS_PER_PROGRESS == 0 && !options->json)
            progress_show((double)problems / (double)generator_problem_count(generator), "generating");
        last = kernel.index;
        bool is_stale = false;
        status = kernel.skip ? STATUS_OK : add_kernel(options, output, &kernel, &is_stale);
        report(options, &kernel, is_stale);
        generated_kernel_free(&kernel);
    }
    progress_clear();
    if (!status && !output->paths.count)
        return complain(STATUS_UNAVAILABLE, "kernmint: every kernel was skipped");
    if (!status && options->depfile && !options->check)
        return add_depfile(options, generator, output);
    return status;
}

static enum status run(const struct options *options) {
    struct generator *generator = nullptr;
    struct output output = {.folder = options->output_dir ? options->output_dir : "generated"};
    enum status status = check_usage(options);
    if (!status)
        status = generator_open(&options->generator, &generator);
    if (!status)
        status = generate(options, generator, &output);
    generator_close(generator);
    if (!status)
        status = options->check ? output_check(&output, options->prune, options->json ? stderr : stdout)
                                : output_commit(&output, options->prune);
    output_free(&output);
    return status;
}

const struct command gen_command = {
    .name = "gen",
    .summary = "Write each kernel's source and manifest.",
    .example = "kernmint gen -o kernels --target cpu --conv --dir=BWD_WB mb16ic64ih56oc64kh3ph1",
    .takes = TAKES_INPUTS | TAKES_OUTPUT,
    .run = run,
};
