// What the files of libkernmint share.
#ifndef KERNMINT_LIBRARY_KERNEL_H
#define KERNMINT_LIBRARY_KERNEL_H

#include "runtime/core/program.h"
#include "runtime/library/kernmint.h"

// The memory that a cl_mem stands for.
struct km_extent {
    cl_mem whole; // itself, unless it is a sub-buffer
    size_t begin, end;
};

struct kernmint_kernel {
    struct km_manifest manifest;
    struct km_program program;
    bool is_on_cpu;
    // One per buffer of the manifest:
    struct kernmint_buffer *buffers;
    cl_mem *bound;
    struct km_extent *extents;
};

// Fills in `error`, which may be nullptr, and returns `status`.
[[gnu::format(printf, 3, 4)]] enum kernmint_status km_report(struct kernmint_error *error, enum kernmint_status status,
                                                             const char *format, ...);

// nullptr, with a KERNMINT_BAD_ARGUMENT in `error`, if there is none of that name.
const struct km_buffer *km_buffer_named(const struct kernmint_kernel *kernel, const char *name,
                                        struct kernmint_error *error);

#endif
