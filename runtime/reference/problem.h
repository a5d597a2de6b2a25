// A manifest's resolved problem, checked against its buffers.
#ifndef KERNMINT_REFERENCE_PROBLEM_H
#define KERNMINT_REFERENCE_PROBLEM_H

#include "runtime/reference/arithmetic.h"

enum km_op { KM_CONV_BWD_WEIGHTS, KM_CONV_BWD_DATA, KM_DECONV, KM_BINARY, KM_REORDER, KM_OTHER_OP };

// An input as the output sees it. `buffer` is nullptr if the problem has no such operand.
struct km_operand {
    const struct km_buffer *buffer;
    enum km_type type;         // as which it is read
    struct km_shape shape;     // the output's, with like neighbours merged
    struct km_layout repeated; // stride 0 where the operand is broadcast
};

struct km_post_op {
    enum { KM_POST_ELTWISE, KM_POST_SUM, KM_POST_BINARY } kind;
    const struct km_function *function;
    double alpha, beta; // of a sum: its scale and zero point
    enum km_alg alg;
    struct km_operand operand;
};

// Tap k joins position y of the narrow tensor to x = y * stride - pad + k * spacing of the wide one.
struct km_axis {
    int64_t wide, narrow, taps, stride, pad, spacing;
};

// A deconvolution is a data gradient whose src is the narrow tensor and whose dst is the wide one.
struct km_conv {
    int64_t images, groups, wide_channels, narrow_channels; // channels per group
    struct km_axis axes[3];                                 // d, h, w; an absent axis has size 1
    int64_t wide_pixels, narrow_pixels, taps;
    const struct km_buffer *wide, *narrow, *weights, *bias;
};

enum { KM_MAX_POST_OPS = 32 };

struct km_problem {
    const struct km_manifest *manifest;
    enum km_op op;
    enum km_type precision; // of each elementwise step; f64 also stands for exact integers
    bool tf32;
    struct km_conv conv;
    const struct km_buffer *dst; // the output; for a weight gradient, the first
    enum km_alg alg;
    struct km_operand src[2], condition, bias;
    struct km_operand scale[2], dst_scale; // of src0 and src1, or of src and weights
    struct km_operand src_zero_point, dst_zero_point;
    int post_op_count;
    struct km_post_op post_ops[KM_MAX_POST_OPS];
};

enum km_op km_op_named(const char *name);

// Of an op that is not built in, this reads only the first output, the precision and the post-ops.
bool km_problem_read(const struct km_manifest *manifest, struct km_problem *problem, struct km_error *error);

static inline bool km_is_conv(const struct km_problem *problem) {
    return problem->op <= KM_DECONV;
}

static inline size_t km_index_of(const struct km_problem *problem, const struct km_buffer *buffer) {
    return (size_t)(buffer - problem->manifest->buffers);
}

#endif
