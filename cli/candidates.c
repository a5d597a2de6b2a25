#include "cli/candidates.h"

#include <stdlib.h>
#include <string.h>

#include "cli/references.h"
#include "generator/files.h"
#include "generator/stamp.h"
#include "generator/suggest.h"

// Only a fault of syntax has a line of its own.
static enum status reject_manifest(const char *path, const char *message) {
    if (starts_with(message, "line "))
        return complain(STATUS_BAD_INPUT, "%s:%s", path, message + strlen("line "));
    return complain(STATUS_BAD_INPUT, "%s:1: %s", path, message);
}

static enum status parse_manifest(const struct candidates *candidates, const char *where, struct candidate *candidate) {
    const char *text = candidate->kernel.manifest;
    struct km_error error;
    if (!km_manifest_parse(text, strlen(text), &candidate->manifest, &error))
        return candidate->path && error.cause == KM_BAD_MANIFEST ? reject_manifest(where, error.message)
                                                                 : complain_about(where, &error);
    return candidates->needs_references ? reference_check(&candidate->manifest, where) : STATUS_OK;
}

static enum status read_candidate(const struct candidates *candidates, const char *path, struct candidate *candidate) {
    const char *cause = nullptr;
    *candidate = (struct candidate){.kernel.manifest = file_read_text(path, &cause), .path = path};
    struct generated_kernel *kernel = &candidate->kernel;
    const struct km_manifest *manifest = &candidate->manifest;
    if (!kernel->manifest)
        return complain(STATUS_BAD_INPUT, "kernmint: cannot read %s: %s", path, cause);
    enum status status = parse_manifest(candidates, path, candidate);
    if (status)
        return status;
    kernel->name = must(strdup(manifest->name));
    kernel->problem = must(strdup(manifest->problem));
    kernel->target = must(strdup(manifest->target));
    kernel->variant = must(strdup(manifest->variant));
    char *folder = path_folder(path), *source = path_join(folder, manifest->source);
    kernel->source = file_read_text(source, &cause);
    if (!kernel->source)
        status = complain(STATUS_BAD_INPUT, "%s: cannot read its source %s: %s", path, source, cause);
    free(source);
    free(folder);
    return status;
}

// NOLINTBEGIN(clang-analyzer-core.NonNullParamChecker): it cannot tell that `complain` returns the failure
// --target and --variant pick among manifests.
static bool is_wanted(const struct generator_options *options, const struct generated_kernel *kernel) {
    const bool any_variant = !options->variant || strcmp(options->variant, "all") == 0;
    return (!options->target || strcmp(options->target, kernel->target) == 0) &&
           (any_variant || strcmp(options->variant, kernel->variant) == 0);
}
// NOLINTEND(clang-analyzer-core.NonNullParamChecker)

enum status candidates_open(const struct options *options, const char *target, bool needs_references,
                            struct candidates *candidates) {
    *candidates = (struct candidates){
        .options = options, .generator_options = options->generator, .needs_references = needs_references};
    candidates->generator_options.target = target;
    enum status status = generator_open(&candidates->generator_options, &candidates->generator);
    for (size_t i = 0; !status && i < options->manifests.count; i++) {
        struct candidate candidate;
        status = read_candidate(candidates, options->manifests.items[i], &candidate);
        candidate_free(&candidate);
    }
    return status;
}

void candidates_close(struct candidates *candidates) {
    if (candidates->generator)
        generator_close(candidates->generator);
    strings_free(&candidates->passed_over);
}

static bool next_of_any_name(struct candidates *candidates, struct candidate *candidate, enum status *status) {
    const struct options *options = candidates->options;
    while (candidates->next_manifest < options->manifests.count) {
        *status = read_candidate(candidates, options->manifests.items[candidates->next_manifest++], candidate);
        if (!*status && is_wanted(&options->generator, &candidate->kernel))
            return true;
        candidate_free(candidate);
        if (*status)
            return false;
    }
    *candidate = (struct candidate){};
    if (!generator_next(candidates->generator, &candidate->kernel, status))
        return false;
    *status = candidate->kernel.skip ? STATUS_OK : parse_manifest(candidates, candidate->kernel.name, candidate);
    if (*status)
        candidate_free(candidate);
    return !*status;
}

bool candidates_next(struct candidates *candidates, struct candidate *candidate, enum status *status) {
    const char *wanted = candidates->options->kernel;
    while (next_of_any_name(candidates, candidate, status)) {
        // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a kernel that was read has a name
        if (!wanted || strcmp(wanted, candidate->kernel.name) == 0) {
            candidates->has_named = true;
            return true;
        }
        strings_add(&candidates->passed_over, candidate->kernel.name);
        candidate_free(candidate);
    }
    if (!*status && wanted && !candidates->has_named) {
        char *hint = suggest(wanted, &candidates->passed_over);
        *status = complain(STATUS_BAD_INPUT, "kernmint: the inputs have no kernel named '%s'%s", wanted, hint);
        free(hint);
    }
    return false;
}

void candidate_free(struct candidate *candidate) {
    generated_kernel_free(&candidate->kernel);
    km_manifest_free(&candidate->manifest);
}

// A manifest's variant and parameters, as generator.h writes a choice.
static char *choice_of(const struct km_manifest *manifest) {
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = must(open_memstream(&text, &size));
    const char *name = nullptr;
    json_t *params = json_object_get(manifest->json, "params"), *value = nullptr;
    fputs(manifest->variant, stream);
    json_object_foreach(params, name, value) {
        if (json_is_string(value))
            fprintf(stream, " %s=%s", name, json_string_value(value));
        else
            fprintf(stream, " %s=%" JSON_INTEGER_FORMAT, name, json_integer_value(value));
    }
    return text_of_stream(stream, &text);
}

// A kernel on disk is generated again from what its manifest says, which must not lead to reading a batch file.
char *candidates_locate(const struct candidates *candidates, const struct candidate *candidate, size_t line) {
    const struct generated_kernel *kernel = &candidate->kernel;
    if (!candidate->path)
        return generator_locate(candidates->generator, kernel, nullptr, line);
    if (!has_stamp(candidate->manifest.source, kernel->source) || !starts_with(kernel->problem, "--") ||
        strstr(kernel->problem, "--batch"))
        return nullptr;
    struct generator_options options = {.include_dirs = candidates->generator_options.include_dirs};
    strings_split(&options.benchdnn, kernel->problem, " ");
    struct generator *generator = nullptr;
    char *choice = choice_of(&candidate->manifest);
    char *origin = generator_open(&options, &generator) ? nullptr : generator_locate(generator, kernel, choice, line);
    generator_close(generator);
    strings_free(&options.benchdnn);
    free(choice);
    return origin;
}
