// A manifest, parsed and checked: see docs/manifests.md.
#ifndef KERNMINT_RUNTIME_MANIFEST_H
#define KERNMINT_RUNTIME_MANIFEST_H

#include <jansson.h>

#include "runtime/core/error.h"
#include "runtime/core/launcher.h"
#include "runtime/core/layout.h"
#include "runtime/core/types.h"

enum km_role { KM_IN, KM_OUT, KM_INOUT, KM_SCRATCH };

extern const char *const km_role_names[];

struct km_buffer {
    const char *name;
    enum km_role role;
    size_t bytes;
    // Not for scratch:
    enum km_type type;
    struct km_shape shape;
    struct km_layout layout;
    int64_t mask; // of a scale or zero point: the dimensions along which it varies
};

struct km_needs {
    json_t *extensions, *cpu_features; // lists of strings, or nullptr
    json_int_t sub_group_size, compute_capability, newest_compute_capability, local_bytes;
};

// Its strings and JSON values belong to `json`.
struct km_manifest {
    json_t *json;
    const char *name, *op, *target, *variant, *source, *options, *problem;
    json_t *resolved; // nullptr if absent
    double operations;
    bool deterministic;
    struct km_needs needs;
    size_t buffer_count, launch_count;
    struct km_buffer *buffers;
    struct kernmint_launch *launches;
};

// On failure nothing is left to free.
bool km_manifest_parse(const char *text, size_t size, struct km_manifest *manifest, struct km_error *error);
void km_manifest_free(struct km_manifest *manifest);

// nullptr if there is none of that name.
const struct km_buffer *km_manifest_buffer(const struct km_manifest *manifest, const char *name);

// json_unpack(), with the failure reported as a fault of the manifest's part `where`.
bool km_unpack(json_t *json, const char *where, struct km_error *error, const char *format, ...);

static inline bool km_is_read(const struct km_buffer *buffer) {
    return buffer->role == KM_IN || buffer->role == KM_INOUT;
}

static inline bool km_is_written(const struct km_buffer *buffer) {
    return buffer->role == KM_OUT || buffer->role == KM_INOUT;
}

#endif
