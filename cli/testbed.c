#include "cli/testbed.h"

#include <errno.h>
#include <stdlib.h>

#include "cli/references.h"
#include "cli/report.h"
#include "generator/files.h"

enum { LUA_SLOWNESS = 40 }; // of a reference that loops in Lua, against one in C

enum status testbed_open(const struct options *options, size_t workers, struct testbed *testbed) {
    return testbed_open_for(KM_TO_VALIDATE, options, workers, testbed);
}

enum status testbed_open_for(enum km_purpose purpose, const struct options *options, size_t workers,
                             struct testbed *testbed) {
    *testbed = (struct testbed){
        .options = options, .purpose = purpose, .workers = workers < MOST_WORKERS ? workers : MOST_WORKERS};
    struct km_error error;
    references_search(&options->generator.include_dirs);
    testbed->pool = km_pool_open(testbed->workers, reference_open, &testbed->devices, &error);
    const struct km_device *best = km_device_choose(&testbed->devices, options->device, nullptr, false);
    const char *target = options->generator.target ? options->generator.target
                         : options->emulate        ? "nvidia"
                         : best                    ? km_device_best_target(best)
                                                   : nullptr;
    const enum status status = candidates_open(options, target, purpose == KM_TO_VALIDATE, &testbed->candidates);
    if (status || (purpose == KM_TO_INSPECT && !options->device))
        return status;
    if (!testbed->pool)
        return complain(STATUS_UNAVAILABLE, "kernmint: %s", error.message);
    if (!best)
        return complain_of_no_device(options->device, &testbed->devices);
    if (options->keep_dir && !folder_create(options->keep_dir))
        return complain(STATUS_UNAVAILABLE, "kernmint: cannot create %s: %s", options->keep_dir, strerror(errno));
    return STATUS_OK;
}

void testbed_close(struct testbed *testbed) {
    km_pool_close(testbed->pool);
    candidates_close(&testbed->candidates);
}

bool testbed_place(struct testbed *testbed, struct result *result) {
    struct generated_kernel *kernel = &result->candidate.kernel;
    struct km_error why;
    if (kernel->skip)
        return false;
    result->emulated = testbed->options->emulate && km_is_nvidia_target(kernel->target);
    result->device = km_device_choose(&testbed->devices, testbed->options->device, kernel->target, result->emulated);
    if (!km_device_meets(result->device, &result->candidate.manifest, result->emulated, &why))
        kernel->skip = must(strdup(why.message));
    return !kernel->skip;
}

struct km_job testbed_job(const struct testbed *testbed, const struct result *result) {
    return (struct km_job){.purpose = testbed->purpose,
                           .device = (size_t)(result->device - testbed->devices.items),
                           .manifest = result->candidate.kernel.manifest,
                           .source = result->candidate.kernel.source,
                           .keep = result->kept ? result->kept : ""};
}

double testbed_timeout(const struct testbed *testbed, const struct km_manifest *manifest) {
    const double given = testbed->options->timeout_seconds;
    double bytes = 0;
    for (size_t i = 0; i < manifest->buffer_count; i++)
        bytes += (double)manifest->buffers[i].bytes;
    const double slowness = km_has_builtin_reference(manifest->op) ? 1 : LUA_SLOWNESS;
    return given ? given : 60 + slowness * (manifest->operations / 2e8 + bytes / 2e7);
}

enum status testbed_perform(struct testbed *testbed, struct km_job job, struct result *result) {
    char *emulated = result->emulated ? generator_emulate(testbed->candidates.generator, job.source) : nullptr;
    if (result->emulated && !emulated)
        return STATUS_BAD_INPUT;
    job.source = emulated ? emulated : job.source;
    if (km_pool_submit(testbed->pool, &job, testbed_timeout(testbed, &result->candidate.manifest), &result->outcome))
        km_pool_wait(testbed->pool, INFINITY);
    free(emulated);
    return STATUS_OK;
}

void testbed_judge(struct testbed *testbed, struct result *result) {
    const struct km_error *error = &result->outcome.error;
    const char *skip = error->cause == KM_INCONCLUSIVE ? error->message : result->candidate.kernel.skip;
    result->verdict = skip ? SKIP : error->cause ? FAIL : PASS;
    result->reason =
        result->verdict == FAIL ? explain_failure(&testbed->candidates, result) : must(strdup(skip ? skip : ""));
    testbed->has_result = true;
    testbed->has_pass |= result->verdict == PASS;
    testbed->has_unavailable |= error->cause == KM_UNAVAILABLE;
    testbed->has_bad_input |= error->cause == KM_BAD_INPUT;
    testbed->has_fault |= result->verdict == FAIL && error->cause != KM_UNAVAILABLE;
}

enum status testbed_status(const struct testbed *testbed) {
    if (testbed->has_bad_input)
        return STATUS_BAD_INPUT;
    if (testbed->has_fault)
        return STATUS_FAILED;
    if (!testbed->has_result)
        return complain(STATUS_UNAVAILABLE, "kernmint: the inputs hold no kernel to run");
    return testbed->has_unavailable || !testbed->has_pass ? STATUS_UNAVAILABLE : STATUS_OK;
}
