#include <stdlib.h>

#include "cli/command.h"
#include "cli/report.h"
#include "cli/spelling.h"
#include "cli/tensor_files.h"
#include "cli/testbed.h"

// Manifests of one kernel for several targets are a choice of device, not of what to compute.
static bool is_better(const struct testbed *testbed, const struct result *result, const struct result *other) {
    const struct km_device *best = km_device_choose(&testbed->devices, testbed->options->device, nullptr, false);
    const char *target = result->candidate.kernel.target;
    const bool is_wanted =
        testbed->options->emulate ? result->emulated : strcmp(target, km_device_best_target(best)) == 0;
    return !result->candidate.kernel.skip && (other->candidate.kernel.skip || is_wanted);
}

// Call result_free() whatever the result.
static enum status choose_kernel(struct testbed *testbed, struct result *chosen) {
    enum status status = STATUS_OK;
    for (struct result next = {}; !status && candidates_next(&testbed->candidates, &next.candidate, &status);
         next = (struct result){}) {
        const struct generated_kernel *kernel = &next.candidate.kernel, *earlier = &chosen->candidate.kernel;
        testbed_place(testbed, &next);
        if (earlier->name &&
            (strcmp(earlier->name, kernel->name) != 0 || strcmp(earlier->problem, kernel->problem) != 0))
            status =
                complain(STATUS_BAD_INPUT,
                         "kernmint: run takes one kernel, but the inputs have %s and %s; choose with --kernel NAME",
                         earlier->name, kernel->name);
        if (!status && (!earlier->name || is_better(testbed, &next, chosen))) {
            result_free(chosen);
            *chosen = next;
        } else {
            result_free(&next);
        }
    }
    return status || chosen->candidate.kernel.name ? status : testbed_status(testbed);
}

static void report(const struct options *options, const struct result *result, const struct tensor_files *files) {
    const struct km_manifest *manifest = &result->candidate.manifest;
    json_t *outputs = must(json_object());
    if (!options->json && result->verdict == PASS)
        printf("ran   %s  %s %s on %s\n", manifest->name, manifest->target, manifest->variant, result->device->name);
    else if (!options->json)
        print_text_result(result);
    for (size_t i = 0; result->verdict == PASS && i < files->count; i++) {
        const struct km_buffer *buffer = &manifest->buffers[i];
        const char *type = km_types[buffer->type].name;
        if (i < 64 && result->outcome.rounded >> i & 1)
            complain(STATUS_OK, "%s: its values were rounded to %s, the type of %s", files->inputs[i], type,
                     buffer->name);
        if (!files->outputs[i])
            continue;
        char *dims = spell_sizes(buffer->shape.dims, buffer->shape.rank);
        json_object_set_new(outputs, buffer->name, json_string(files->outputs[i]));
        if (!options->json)
            printf("wrote %s: %s, %s%s, %s\n", files->outputs[i], buffer->name, type,
                   buffer->type == KM_BF16 ? " as f32" : "", dims);
        free(dims);
    }
    if (options->json) {
        json_t *object = result_json(result);
        json_object_set(object, "outputs", outputs);
        print_json_line(object);
    }
    json_decref(outputs);
}

static enum status run_once(struct testbed *testbed, struct result *result, struct tensor_files *files) {
    enum status status = tensor_files_find(testbed->options, &result->candidate.manifest, files);
    if (status)
        return status;
    struct km_job job = testbed_job(testbed, result);
    char *paths = tensor_files_pack(files, &job.files_size);
    job.files = paths;
    status = testbed_perform(testbed, job, result);
    free(paths);
    const struct km_error *error = &result->outcome.error;
    if (error->cause == KM_BAD_INPUT)
        return complain(STATUS_BAD_INPUT, "%s", error->message);
    return error->cause == KM_UNAVAILABLE ? complain(STATUS_UNAVAILABLE, "kernmint: %s", error->message) : status;
}

static enum status run(const struct options *options) {
    struct testbed testbed;
    struct result result = {};
    struct tensor_files files = {};
    enum status status = testbed_open_for(KM_TO_RUN, options, 1, &testbed);
    status = status ? status : choose_kernel(&testbed, &result);
    status = status || result.candidate.kernel.skip ? status : run_once(&testbed, &result, &files);
    if (!status) {
        testbed_judge(&testbed, &result);
        report(options, &result, &files);
        status = testbed_status(&testbed);
    }
    tensor_files_free(&files);
    result_free(&result);
    testbed_close(&testbed);
    return status;
}

const struct command run_command = {
    .name = "run",
    .summary = "Run one kernel on tensors from .npy files, and write its outputs as .npy.",
    .example = "kernmint run --in src0=a.npy --in src1=b.npy --out dst=sum.npy --binary 2x3:1x3",
    .takes = TAKES_INPUTS | TAKES_MANIFESTS | TAKES_DEVICE | TAKES_EMULATE | TAKES_TENSORS,
    .run = run,
};
