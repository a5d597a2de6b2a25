// Building a manifest's source, and enqueueing its launches on the caller's queue and buffers.
#ifndef KERNMINT_RUNTIME_PROGRAM_H
#define KERNMINT_RUNTIME_PROGRAM_H

#include "runtime/core/manifest.h"

struct km_program {
    const struct km_manifest *manifest;
    struct kernmint_launcher launcher;
};

// The manifest must outlive the program. On failure nothing is left to free.
bool km_program_build(const struct km_manifest *manifest, const char *source, cl_context context, cl_device_id device,
                      struct km_program *program, struct km_error *error);
void km_program_free(struct km_program *program);

// `queue` runs in order. `buffers` are in the manifest's order. `events` is nullptr, or gets one event per launch that
// was enqueued, which the caller releases.
bool km_program_enqueue(const struct km_program *program, cl_command_queue queue, const cl_mem *buffers,
                        cl_event *events, struct km_error *error);

#endif
