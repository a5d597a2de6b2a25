// All that is done with one kernel on a device. This runs in a worker.
#ifndef KERNMINT_RUNTIME_JOB_H
#define KERNMINT_RUNTIME_JOB_H

#include "runtime/resources.h"
#include "runtime/validate/rig.h"

// A quick check and timing of one among many kernels for the same problem. Its worker keeps the inputs for the next.
struct km_screening {
    bool is_wanted;
    uint64_t right_hash; // from an earlier outcome for this problem, or 0
    struct km_effort effort;
};

enum km_purpose {
    KM_TO_VALIDATE,
    KM_TO_RUN,    // once, on the tensors in `files`
    KM_TO_INSPECT // build it, and ask the driver what it uses
};

struct km_job {
    enum km_purpose purpose;
    size_t device;    // an index into the list of devices
    bool time;        // after the exact and dense trials only, or after screening
    bool is_thorough; // every trial, even before a timing
    const char *manifest, *source;
    const char *keep; // the folder for the tensors of a failure, made on demand; "" for none
    // For each buffer, the .npy file to read and then the one to write, each with its zero; "" where there is none.
    const char *files;
    size_t files_size;
    struct km_screening screening;
    int threads; // for the references; 0: an equal share of the cores
};

struct km_outcome {
    struct km_error error; // KM_NO_ERROR for a pass
    double microseconds;
    uint64_t hash;    // of a screened kernel's outputs
    uint64_t rounded; // bit N: the file for buffer N had floats that its type cannot hold exactly
    struct km_resources resources[KM_MOST_INSPECTED]; // of the first launches
    // If the worker crashed or hung after it had made inputs:
    bool has_lost_inputs;
    struct km_draw lost_inputs;
};

// Devices stay open from job to job, for the life of the process.
struct km_runner {
    struct km_devices devices;
    struct km_queue queues[KM_MAX_DEVICES];
    km_reference_opener *open_reference;
    struct km_observer observer;
    // Of the last kernel, if it was screened and passed:
    struct km_rig kept_rig;
    struct km_manifest kept_manifest;
};

void km_run_job(struct km_runner *runner, const struct km_job *job, struct km_outcome *outcome);

#endif
