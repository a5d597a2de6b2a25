// Tensors on the host, in logical row-major order, and conversions between their types and double.
#ifndef KERNMINT_RUNTIME_TENSOR_H
#define KERNMINT_RUNTIME_TENSOR_H

#include <string.h>

#include "runtime/core/layout.h"
#include "runtime/core/types.h"

// Compiles a function once per vector width; the loader picks one for the processor.
#if defined(__x86_64__) && !defined(__clang__)
#define KM_VECTORISED [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define KM_VECTORISED
#endif

enum {
    KM_ROW = 512,            // host code works on this many elements at a time
    KM_WORTH_THREADS = 65536 // and on one thread below this many
};

struct km_tensor {
    enum km_type type;
    struct km_shape shape;
    void *data;
};

// Every value of every type is a double, so loads are exact.
void km_load(const struct km_tensor *tensor, int64_t first, int count, double *values);
void km_gather(const struct km_tensor *tensor, int64_t base, const int64_t *indices, int count, double *values);

// To the nearest value of the type, ties to even. Integers saturate, and take NaN as 0.
void km_round(enum km_type type, int count, double *values);

// The values must have been rounded to the tensor's type.
void km_store(const struct km_tensor *tensor, int64_t first, int count, const double *values);

static inline int64_t km_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t km_ceil_div(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

// How many elements the row that starts at `first` has.
static inline int km_row_length(int64_t first, int64_t count) {
    return (int)km_min(KM_ROW, count - first);
}

static inline uint64_t km_bits_of(double value) {
    return (union {
               double value;
               uint64_t bits;
           }){.value = value}
        .bits;
}

static inline double km_from_bits(uint64_t bits) {
    return (union {
               uint64_t bits;
               double value;
           }){.bits = bits}
        .value;
}

#endif
