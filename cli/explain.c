// Gathers a kernel's facts in one JSON object, which is printed as it is or as text.
#include <stdlib.h>

#include "cli/command.h"
#include "cli/explanation.h"
#include "cli/report.h"
#include "cli/testbed.h"

static json_t *told(int64_t number) {
    return number == KM_UNTOLD ? nullptr : json_integer(number);
}

static json_t *resources_json(const struct result *result) {
    const struct km_manifest *manifest = &result->candidate.manifest;
    json_t *list = must(json_array());
    for (size_t i = 0; i < manifest->launch_count && i < KM_MOST_INSPECTED; i++) {
        const struct km_resources *used = &result->outcome.resources[i];
        json_array_append_new(list,
                              json_pack("{ss so* so* so* so*}", "kernel", manifest->launches[i].kernel, "registers",
                                        told(used->registers), "spill_bytes", told(used->spill_bytes), "private_bytes",
                                        told(used->private_bytes), "local_bytes", told(used->local_bytes)));
    }
    return list;
}

static void add_manifest(const struct km_manifest *manifest, json_t *facts) {
    static const char *const keys[] = {"params", "buffers", "launches", "needs"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        json_object_set(facts, keys[i], json_object_get(manifest->json, keys[i]));
    json_object_update_new(facts, json_pack("{sI sf sf}", "local_bytes", manifest->needs.local_bytes, "operations",
                                            manifest->operations, "bytes", bytes_moved(manifest)));
}

// That no device can build a kernel does not make it a skip here: the rest is still worth telling.
static enum status inspect(struct testbed *testbed, struct result *result, json_t *facts) {
    struct generated_kernel *kernel = &result->candidate.kernel;
    if (!testbed->devices.count || !testbed_place(testbed, result)) {
        json_object_set_new(facts, "not_built", json_string(kernel->skip ? kernel->skip : "there is no OpenCL device"));
        free(kernel->skip);
        kernel->skip = nullptr;
        result->device = nullptr;
        return STATUS_OK;
    }
    const enum status status = testbed_perform(testbed, testbed_job(testbed, result), result);
    if (!status && !result->outcome.error.cause)
        json_object_set_new(facts, "resources", resources_json(result));
    return status;
}

static enum status explain(struct testbed *testbed, struct result *result) {
    const struct candidate *candidate = &result->candidate;
    char *reasons =
        candidate->path ? must(strdup("{}")) : generator_explain(testbed->candidates.generator, &candidate->kernel);
    if (!reasons)
        return STATUS_BAD_INPUT;
    json_t *facts = must(json_loads(reasons, 0, nullptr));
    enum status status = STATUS_OK;
    if (!candidate->kernel.skip) {
        add_manifest(&candidate->manifest, facts);
        status = inspect(testbed, result, facts);
    }
    if (!status) {
        const bool is_first = !testbed->has_result;
        testbed_judge(testbed, result);
        json_t *all = must(result_json(result));
        json_object_update(all, facts);
        if (testbed->options->json) {
            print_json_line(all);
        } else {
            fputs(is_first ? "" : "\n", stdout);
            print_explanation(result, all);
            json_decref(all);
        }
        fflush(stdout);
    }
    json_decref(facts);
    free(reasons);
    return status;
}

static enum status run(const struct options *options) {
    setenv("CUDA_CACHE_DISABLE", "1", true); // a program from NVIDIA's cache comes without its assembler's log
    struct testbed testbed;
    enum status status = testbed_open_for(KM_TO_INSPECT, options, 1, &testbed);
    for (struct result result = {}; !status && candidates_next(&testbed.candidates, &result.candidate, &status);
         result = (struct result){}) {
        status = explain(&testbed, &result);
        result_free(&result);
    }
    status = status ? status : testbed_status(&testbed);
    testbed_close(&testbed);
    return status;
}

const struct command explain_command = {
    .name = "explain",
    .summary = "Show why each kernel has its variant, and what it takes of a device.",
    .example = "kernmint explain --target nvidia --conv --dir=BWD_WB mb16ic64ih56oc64kh3ph1",
    .takes = TAKES_INPUTS | TAKES_MANIFESTS | TAKES_DEVICE | TAKES_EMULATE,
    .run = run,
};
