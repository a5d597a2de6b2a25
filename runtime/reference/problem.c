#include "runtime/reference/problem.h"

#include <stdckdint.h>
#include <stdlib.h>

#define reject(reader, ...) km_fail((reader)->error, KM_BAD_MANIFEST, __VA_ARGS__)

struct reader {
    struct km_problem *problem;
    json_t *resolved;
    bool *used; // per buffer
    struct km_error *error;
};

static const struct km_buffer *find(struct reader *reader, const char *name) {
    const struct km_buffer *buffer = km_manifest_buffer(reader->problem->manifest, name);
    if (!buffer || buffer->role == KM_SCRATCH)
        return nullptr;
    reader->used[km_index_of(reader->problem, buffer)] = true;
    return buffer;
}

static bool need(struct reader *reader, const char *name, bool is_output, const struct km_buffer **buffer) {
    *buffer = find(reader, name);
    return (*buffer && km_is_written(*buffer) == is_output) ||
           reject(reader, "%s needs the %s %s", reader->problem->manifest->op, is_output ? "output" : "input", name);
}

// Lays the buffer's elements, row-major, over the dimensions of `over` that are in `mask`.
static bool spread(struct reader *reader, const struct km_buffer *buffer, const struct km_shape *over, int64_t mask,
                   struct km_operand *operand) {
    *operand = (struct km_operand){.buffer = buffer, .type = buffer->type, .shape = {1, {1}, over->count}};
    struct km_shape *shape = &operand->shape;
    int64_t *strides = operand->repeated.strides, count = 1;
    for (int dim = 0; dim < over->rank; dim++) {
        const int64_t varies = mask >> dim & 1;
        if (over->dims[dim] == 1)
            continue;
        if (shape->dims[shape->rank - 1] != 1 && strides[shape->rank - 1] != varies)
            shape->dims[shape->rank++] = 1;
        shape->dims[shape->rank - 1] *= over->dims[dim];
        strides[shape->rank - 1] = varies;
    }
    for (int dim = shape->rank - 1; dim >= 0; dim--) {
        const bool varies = strides[dim];
        strides[dim] = varies ? count : 0;
        count *= varies ? shape->dims[dim] : 1;
    }
    return (km_is_read(buffer) && (count == buffer->shape.count || !over->count)) ||
           reject(reader, "%s must be an input of %lld elements", buffer->name, (long long)count);
}

static bool broadcast(struct reader *reader, const struct km_buffer *buffer, struct km_operand *operand) {
    const struct km_shape *shape = &buffer->shape, *over = &reader->problem->dst->shape;
    int64_t mask = 0;
    bool fits = shape->rank == over->rank;
    for (int dim = 0; fits && dim < over->rank; dim++) {
        fits = shape->dims[dim] == 1 || shape->dims[dim] == over->dims[dim] || !over->count;
        mask |= (int64_t)(shape->dims[dim] != 1) << dim;
    }
    return fits ? spread(reader, buffer, over, mask, operand)
                : reject(reader, "%s does not broadcast to %s", buffer->name, reader->problem->dst->name);
}

static bool read_operand(struct reader *reader, const char *name, struct km_operand *operand) {
    const struct km_buffer *buffer = find(reader, name);
    return buffer ? broadcast(reader, buffer, operand) : reject(reader, "there is no input %s", name);
}

static bool read_attribute(struct reader *reader, const char *name, const struct km_buffer *over,
                           struct km_operand *operand) {
    const struct km_buffer *buffer = find(reader, name);
    return !buffer || spread(reader, buffer, &over->shape, buffer->mask, operand);
}

// JSON has no infinity, so a number may come as a string.
static double number(const json_t *object, const char *key, double absent) {
    const json_t *value = json_object_get(object, key);
    return !value                  ? absent
           : json_is_string(value) ? strtod(json_string_value(value), nullptr)
                                   : json_number_value(value);
}

static bool read_post_op(struct reader *reader, json_t *json, struct km_post_op *post_op) {
    const struct km_buffer *dst = reader->problem->dst;
    const char *kind = nullptr, *alg = "", *tensor = "", *type = km_types[dst->type].name;
    if (!km_unpack(json, "a post-op", reader->error, "{s:s, s?s, s?s, s?s}", "kind", &kind, "alg", &alg, "tensor",
                   &tensor, "type", &type))
        return false;
    if (strcmp(kind, "sum") == 0) {
        *post_op = (struct km_post_op){KM_POST_SUM, .alpha = (float)number(json, "scale", 1),
                                       .beta = number(json, "zero_point", 0)};
        return broadcast(reader, dst, &post_op->operand) &&
               ((km_type_named(type, &post_op->operand.type) &&
                 km_types[post_op->operand.type].size == km_types[dst->type].size) ||
                reject(reader, "sum cannot read %s as %s", dst->name, type));
    }
    if (reader->problem->op == KM_REORDER)
        return reject(reader, "reorder takes no post-op but sum");
    if (strcmp(kind, "eltwise") == 0) {
        *post_op =
            (struct km_post_op){KM_POST_ELTWISE, km_function_named(alg), .alpha = (float)number(json, "alpha", 0),
                                .beta = (float)number(json, "beta", 0)};
        return post_op->function || reject(reader, "unknown eltwise function '%s'", alg);
    }
    *post_op = (struct km_post_op){KM_POST_BINARY, .alg = KM_PRELU};
    if (strcmp(kind, "prelu") != 0 && !(strcmp(kind, "binary") == 0 && km_alg_named(alg, &post_op->alg)))
        return reject(reader, "unknown post-op '%s %s'", kind, alg);
    return read_operand(reader, tensor, &post_op->operand);
}

static bool read_post_ops(struct reader *reader) {
    struct km_problem *problem = reader->problem;
    const json_t *list = json_object_get(reader->resolved, "post_ops");
    if (json_array_size(list) > KM_MAX_POST_OPS)
        return reject(reader, "more than %d post-ops", KM_MAX_POST_OPS);
    problem->post_op_count = (int)json_array_size(list);
    for (int i = 0; i < problem->post_op_count; i++)
        if (!read_post_op(reader, json_array_get(list, i), &problem->post_ops[i]))
            return false;
    return true;
}

static bool read_binary(struct reader *reader) {
    struct km_problem *p = reader->problem;
    const char *alg = nullptr;
    int inplace = false;
    if (!km_unpack(reader->resolved, "resolved", reader->error, "{s:s, s?b}", "alg", &alg, "inplace", &inplace) ||
        !need(reader, inplace ? "src0" : "dst", true, &p->dst))
        return false;
    if (strcmp(alg, "select") == 0 ? !read_operand(reader, "src2", &p->condition)
                                   : !km_alg_named(alg, &p->alg) && !reject(reader, "unknown algorithm '%s'", alg))
        return false;
    return read_operand(reader, "src0", &p->src[0]) && read_operand(reader, "src1", &p->src[1]) &&
           read_attribute(reader, "src0_scale", p->dst, &p->scale[0]) &&
           read_attribute(reader, "src1_scale", p->dst, &p->scale[1]) && read_post_ops(reader);
}

// What reorder and deconv share. src's zero point varies over `src`.
static bool read_quantisation(struct reader *reader, const struct km_buffer *src) {
    struct km_problem *p = reader->problem;
    return read_attribute(reader, "src_scale", p->dst, &p->scale[0]) &&
           read_attribute(reader, "dst_scale", p->dst, &p->dst_scale) &&
           read_attribute(reader, "src_zero_point", src, &p->src_zero_point) &&
           read_attribute(reader, "dst_zero_point", p->dst, &p->dst_zero_point) && read_post_ops(reader);
}

static bool read_reorder(struct reader *reader) {
    struct km_problem *p = reader->problem;
    return need(reader, "dst", true, &p->dst) && read_operand(reader, "src", &p->src[0]) &&
           read_quantisation(reader, p->dst);
}

static bool read_axis(struct reader *reader, json_t *json, struct km_axis *axis) {
    json_int_t input = 0, output = 0, taps = 0, stride = 0, pad = 0, dilation = 0;
    if (!km_unpack(json, "an axis", reader->error, "{s:I, s:I, s:I, s:I, s:I, s:I}", "input", &input, "output", &output,
                   "kernel", &taps, "stride", &stride, "pad", &pad, "dilation", &dilation))
        return false;
    const double reach = ((double)input + (double)output) * (double)stride + (double)taps * ((double)dilation + 1);
    const json_int_t limit = 1LL << 60;
    if (input < 1 || output < 1 || taps < 1 || stride < 1 || dilation < 0 || reach > (double)limit || pad > limit ||
        pad < -limit)
        return reject(reader, "an axis has an impossible size");
    const bool swap = reader->problem->op == KM_DECONV;
    *axis = (struct km_axis){swap ? output : input, swap ? input : output, taps, stride, pad, dilation + 1};
    return true;
}

static bool has_dims(struct reader *reader, const struct km_buffer *buffer, const int64_t *dims, int rank) {
    return !buffer || (buffer->shape.rank == rank && memcmp(buffer->shape.dims, dims, rank * sizeof *dims) == 0) ||
           reject(reader, "the dims of %s do not fit the resolved problem", buffer->name);
}

static bool read_geometry(struct reader *reader, struct km_conv *conv) {
    json_int_t groups = 0, mb = 0, ic = 0, oc = 0;
    json_t *axes = nullptr;
    int grouped = false;
    if (!km_unpack(reader->resolved, "resolved", reader->error, "{s:{s:I, s:b, s:I, s:I, s:I, s:o}}", "conv", "groups",
                   &groups, "grouped", &grouped, "mb", &mb, "ic", &ic, "oc", &oc, "axes", &axes))
        return false;
    const bool swap = reader->problem->op == KM_DECONV;
    const int count = (int)km_min((int64_t)json_array_size(axes), 4);
    conv->images = mb, conv->groups = groups;
    conv->wide_channels = swap ? oc : ic, conv->narrow_channels = swap ? ic : oc;
    int64_t wide[5] = {mb}, narrow[5] = {mb}, weights[6] = {groups, oc, ic};
    if (count < 1 || count > 3 || groups < 1 || ic < 1 || oc < 1 || (groups > 1 && !grouped) ||
        ckd_mul(&wide[1], groups, conv->wide_channels) || ckd_mul(&narrow[1], groups, conv->narrow_channels))
        return reject(reader, "conv needs 1 to 3 axes, and positive numbers of groups and channels");
    conv->axes[0] = conv->axes[1] = (struct km_axis){1, 1, 1, 1, 0, 1};
    for (int i = 0; i < count; i++) {
        struct km_axis *axis = &conv->axes[3 - count + i];
        if (!read_axis(reader, json_array_get(axes, i), axis))
            return false;
        wide[2 + i] = axis->wide, narrow[2 + i] = axis->narrow, weights[3 + i] = axis->taps;
    }
    if (!has_dims(reader, conv->wide, wide, 2 + count) || !has_dims(reader, conv->narrow, narrow, 2 + count) ||
        !has_dims(reader, conv->weights, weights + !grouped, 2 + grouped + count) ||
        !has_dims(reader, conv->bias, swap ? &wide[1] : &narrow[1], 1))
        return false;
    conv->wide_pixels = conv->axes[0].wide * conv->axes[1].wide * conv->axes[2].wide;
    conv->narrow_pixels = conv->axes[0].narrow * conv->axes[1].narrow * conv->axes[2].narrow;
    conv->taps = conv->axes[0].taps * conv->axes[1].taps * conv->axes[2].taps;
    return true;
}

static bool read_conv(struct reader *reader) {
    static const char *const names[][4] = {[KM_CONV_BWD_WEIGHTS] = {"src", "diff_dst", "diff_weights", "diff_bias"},
                                           [KM_CONV_BWD_DATA] = {"diff_src", "diff_dst", "weights", ""},
                                           [KM_DECONV] = {"dst", "src", "weights", "bias"}};
    struct km_problem *p = reader->problem;
    struct km_conv *conv = &p->conv;
    const char *const *name = names[p->op];
    const bool of_weights = p->op == KM_CONV_BWD_WEIGHTS;
    if (!need(reader, name[0], !of_weights, &conv->wide) || !need(reader, name[1], false, &conv->narrow) ||
        !need(reader, name[2], of_weights, &conv->weights) ||
        (find(reader, name[3]) && !need(reader, name[3], of_weights, &conv->bias)) || !read_geometry(reader, conv))
        return false;
    p->dst = of_weights ? conv->weights : conv->wide;
    if (p->op != KM_DECONV)
        return true;
    const int64_t per_channel = 1 << 1;
    return (!conv->bias || spread(reader, conv->bias, &p->dst->shape, per_channel, &p->bias)) &&
           read_attribute(reader, "weights_scale", p->dst, &p->scale[1]) && read_quantisation(reader, conv->narrow) &&
           (!p->src_zero_point.buffer || !(p->src_zero_point.buffer->mask & ~per_channel) ||
            reject(reader, "src_zero_point must be common or per channel"));
}

static enum km_type precision_of(const struct km_problem *p) {
    bool any_f64 = false, any_float = false;
    for (size_t i = 0; i < p->manifest->buffer_count; i++) {
        const struct km_buffer *buffer = &p->manifest->buffers[i];
        any_f64 |= buffer->role != KM_SCRATCH && buffer->type == KM_F64;
        any_float |= buffer->role != KM_SCRATCH && km_is_float(buffer->type); // scales are floats
    }
    const bool is_exact =
        !any_float && p->dst->type == KM_S32 && !p->post_op_count && !p->bias.buffer && p->alg != KM_DIV;
    return any_f64 || is_exact ? KM_F64 : KM_F32;
}

static bool read_other_op(struct reader *reader) {
    struct km_problem *p = reader->problem;
    for (size_t i = 0; !p->dst && i < p->manifest->buffer_count; i++)
        p->dst = km_is_written(&p->manifest->buffers[i]) ? &p->manifest->buffers[i] : nullptr;
    return p->dst ? read_post_ops(reader) : reject(reader, "no buffer is an output");
}

enum km_op km_op_named(const char *name) {
    static const char *const ops[] = {"conv_bwd_weights", "conv_bwd_data", "deconv", "binary", "reorder"};
    enum km_op op = 0;
    while (op < KM_OTHER_OP && strcmp(ops[op], name) != 0)
        op++;
    return op;
}

static bool read_problem(struct reader *reader) {
    struct km_problem *p = reader->problem;
    const char *fpmath = "strict";
    p->op = km_op_named(p->manifest->op);
    if (!reader->resolved)
        return reject(reader, "the manifest has no \"resolved\" problem to check the kernel against");
    if (!km_unpack(reader->resolved, "resolved", reader->error, "{s?s}", "fpmath", &fpmath) ||
        !(km_is_conv(p)         ? read_conv(reader)
          : p->op == KM_BINARY  ? read_binary(reader)
          : p->op == KM_REORDER ? read_reorder(reader)
                                : read_other_op(reader)))
        return false;
    for (size_t i = 0; p->op != KM_OTHER_OP && i < p->manifest->buffer_count; i++) {
        const struct km_buffer *buffer = &p->manifest->buffers[i];
        const bool is_scratch = buffer->role == KM_SCRATCH;
        const bool is_output = buffer == p->dst || (p->op == KM_CONV_BWD_WEIGHTS && buffer == p->conv.bias);
        if (!is_scratch && (!reader->used[i] || km_is_written(buffer) != is_output))
            return reject(reader, "the problem has no use for %s in this role", buffer->name);
    }
    p->tf32 = strcmp(fpmath, "tf32") == 0;
    p->precision = precision_of(p);
    return true;
}

bool km_problem_read(const struct km_manifest *manifest, struct km_problem *problem, struct km_error *error) {
    *problem = (struct km_problem){.manifest = manifest};
    struct reader reader = {problem, manifest->resolved, calloc(manifest->buffer_count + 1, sizeof(bool)), error};
    const bool ok = reader.used ? read_problem(&reader) : km_out_of_memory(error);
    free(reader.used);
    return ok;
}
