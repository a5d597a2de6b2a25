// Timing by the device's own clock.
#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "runtime/validate/head_start.h"
#include "runtime/validate/rig.h"

enum { LEAST_RUNS = 5, MOST_RUNS = 201 };

// How much device time to spend on warming up, and then on measuring.
static constexpr double WARM_MICROSECONDS = 20e3;
static constexpr double MEASURED_MICROSECONDS = 100e3;

struct stopwatch {
    const struct km_rig *rig;
    cl_mem *originals; // per buffer; only of those that a run both reads and writes
    cl_event *events;  // per run, per launch
    double times[MOST_RUNS];
    struct km_error *error;
};

// Without this, repeated runs in place would drift to Inf or to subnormals.
static bool keep_originals(struct stopwatch *watch) {
    const struct km_rig *rig = watch->rig;
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; !status && i < rig->manifest->buffer_count; i++) {
        struct km_storage *storage = &rig->storage[i];
        if (storage->buffer->role != KM_INOUT)
            continue;
        km_storage_prepare(storage, storage->poison);
        watch->originals[i] = clCreateBuffer(rig->queue->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                             storage->buffer->bytes, storage->image, &status);
    }
    return km_cl_ok(status, "cannot allocate a buffer", watch->error);
}

static bool enqueue_run(const struct stopwatch *watch, cl_event *events) {
    const struct km_rig *rig = watch->rig;
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; !status && i < rig->manifest->buffer_count; i++)
        if (watch->originals[i])
            status = clEnqueueCopyBuffer(rig->queue->commands, watch->originals[i], rig->memory[i], 0, 0,
                                         rig->manifest->buffers[i].bytes, 0, nullptr, nullptr);
    return km_cl_ok(status, "cannot copy a buffer", watch->error) &&
           km_program_enqueue(&rig->program, rig->queue->commands, rig->memory, events, watch->error);
}

static bool add_duration(cl_event event, double *microseconds, struct km_error *error) {
    cl_ulong start = 0, end = 0;
    cl_int status = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
    if (!status)
        status = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
    *microseconds += (double)(end - start) / 1e3;
    return km_cl_ok(status, "cannot read the device's clock", error);
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The runs go back to back, so that the device does not idle between them.
static bool median_of(struct stopwatch *watch, size_t runs, double *median) {
    const size_t launches = watch->rig->manifest->launch_count;
    bool ok = true;
    omp_pause_resource_all(omp_pause_soft); // idle threads spin for a while, on the cores of a CPU device
    km_rig_enter(watch->rig, KM_TIMING);
    if (watch->rig->queue->idle)
        ok = km_head_start_take(watch->rig->queue, runs * launches, watch->error);
    for (size_t run = 0; ok && run < runs; run++)
        ok = enqueue_run(watch, watch->events + run * launches);
    ok = ok && km_cl_ok(clFinish(watch->rig->queue->commands), "the kernel failed", watch->error);
    memset(watch->times, 0, sizeof watch->times);
    for (size_t i = 0; i < runs * launches && watch->events[i]; i++) {
        ok = ok && add_duration(watch->events[i], &watch->times[i / launches], watch->error);
        clReleaseEvent(watch->events[i]);
        watch->events[i] = nullptr;
    }
    qsort(watch->times, runs, sizeof *watch->times, compare_times);
    *median = watch->times[runs / 2];
    return ok;
}

// An odd number, so that the median is one run's time.
static size_t runs_within(double budget, double each, double least) {
    return (size_t)fmax(least, fmin(MOST_RUNS, budget / each)) | 1;
}

// `microseconds` starts as an estimate.
static bool measure(struct stopwatch *watch, double share, double *microseconds) {
    return median_of(watch, runs_within(share * WARM_MICROSECONDS, *microseconds, 1), microseconds) &&
           median_of(watch, runs_within(share * MEASURED_MICROSECONDS, *microseconds, LEAST_RUNS), microseconds);
}

bool km_time(struct km_rig *rig, struct km_effort effort, double *microseconds, struct km_error *error) {
    const struct km_manifest *manifest = rig->manifest;
    *microseconds = 0;
    if (!manifest->launch_count)
        return true;
    struct stopwatch watch = {rig, calloc(manifest->buffer_count, sizeof(cl_mem)),
                              calloc(MOST_RUNS * manifest->launch_count, sizeof(cl_event)), .error = error};
    km_rig_enter(rig, KM_RUNNING);
    const bool ok = ((watch.originals && watch.events) || km_out_of_memory(error)) && keep_originals(&watch) &&
                    median_of(&watch, 1, microseconds) &&
                    (*microseconds > effort.hopeless || measure(&watch, effort.share, microseconds));
    for (size_t i = 0; watch.originals && i < manifest->buffer_count; i++)
        if (watch.originals[i])
            clReleaseMemObject(watch.originals[i]);
    free((void *)watch.events);
    free((void *)watch.originals);
    return ok;
}
