// Times native oneDNN on the problem of a kernmint manifest. peers.py runs it beside `kernmint bench`.
// Usage: onednn any|same MANIFEST
// With `any`, oneDNN chooses the layouts of a convolution's tensors and of broadcast operands; with `same`, only that
// of the weights. For each way of computing the problem it prints `IMPLEMENTATION median TIME us`. oneDNN's reference
// code is not timed: it is so slow that it would flatter any mean. The program is short-lived, and frees only the
// tensors.
#include <math.h>
#include <omp.h>
#include <oneapi/dnnl/dnnl.h>
#include <oneapi/dnnl/dnnl_debug.h>
#include <stdlib.h>

#include "generator/files.h"
#include "runtime/reference/problem.h"
#include "runtime/validate/fill.h"

#define DO(call) check(call, #call)

// As in `kernmint bench`.
enum { LEAST_RUNS = 5, MOST_RUNS = 201 };
static constexpr double WARM_MICROSECONDS = 20e3;
static constexpr double MEASURED_MICROSECONDS = 100e3;

enum { MOST_ARGUMENTS = 16 + KM_MAX_POST_OPS };

struct argument {
    int id;
    const struct km_buffer *buffer;
    const_dnnl_memory_desc_t desc;
    void *data;
    void *original; // of a tensor that a run both reads and writes, which would otherwise drift
};

struct call {
    const struct km_problem *problem;
    bool chooses_layout;
    dnnl_engine_t engine;
    dnnl_primitive_attr_t attributes;
    int count;
    struct argument arguments[MOST_ARGUMENTS];
};

static void check(dnnl_status_t status, const char *call) {
    if (status != dnnl_success)
        exit(complain(STATUS_FAILED, "onednn: %.*s: %s", (int)strcspn(call, "("), call, dnnl_status2str(status)));
}

static dnnl_data_type_t data_type(enum km_type type) {
    static const dnnl_data_type_t types[KM_TYPE_COUNT] = {
        [KM_F64] = dnnl_f64, [KM_F32] = dnnl_f32, [KM_F16] = dnnl_f16, [KM_BF16] = dnnl_bf16,
        [KM_S32] = dnnl_s32, [KM_S8] = dnnl_s8,   [KM_U8] = dnnl_u8};
    return types[type];
}

static dnnl_alg_kind_t algorithm(const char *family, const json_t *holder) {
    const char *name = json_string_value(json_object_get(holder, "alg"));
    const bool is_binary = strcmp(family, "binary_") == 0;
    const dnnl_alg_kind_t last = is_binary ? dnnl_binary_select : dnnl_eltwise_hardswish;
    for (dnnl_alg_kind_t kind = is_binary ? dnnl_binary_add : dnnl_eltwise_relu; kind <= last; kind++)
        if (strcmp(dnnl_alg_kind2str(kind) + strlen(family), name) == 0)
            return kind;
    return dnnl_alg_kind_undef;
}

static dnnl_format_tag_t format_tag(const struct km_problem *problem, const struct km_buffer *buffer) {
    const json_t *buffers = json_object_get(problem->manifest->json, "buffers");
    const char *name = json_string_value(json_object_get(json_array_get(buffers, km_index_of(problem, buffer)), "tag"));
    for (dnnl_format_tag_t tag = dnnl_a; tag < dnnl_format_tag_last; tag++)
        if (strcmp(dnnl_fmt_tag2str(tag), name) == 0)
            return tag;
    exit(complain(STATUS_FAILED, "onednn: oneDNN has no tag %s", name));
}

// Makes the buffer, if there is one, an argument of the call. With `free_shape`, oneDNN chooses the layout.
static const_dnnl_memory_desc_t add_as(struct call *call, int id, const struct km_buffer *buffer,
                                       const struct km_shape *free_shape) {
    if (!buffer)
        return nullptr;
    const struct km_shape *shape = free_shape ? free_shape : &buffer->shape;
    const dnnl_data_type_t type = data_type(buffer->type);
    dnnl_memory_desc_t desc = nullptr;
    if (free_shape || buffer->layout.block_count)
        DO(dnnl_memory_desc_create_with_tag(&desc, shape->rank, shape->dims, type,
                                            free_shape ? dnnl_format_tag_any : format_tag(call->problem, buffer)));
    else
        DO(dnnl_memory_desc_create_with_strides(&desc, shape->rank, shape->dims, type, buffer->layout.strides));
    call->arguments[call->count++] = (struct argument){.id = id, .buffer = buffer, .desc = desc};
    return desc;
}

static const_dnnl_memory_desc_t add(struct call *call, int id, const struct km_buffer *buffer) {
    return add_as(call, id, buffer, nullptr);
}

static const_dnnl_memory_desc_t add_operand(struct call *call, int id, const struct km_buffer *buffer) {
    const bool is_broadcast = buffer->shape.count < call->problem->dst->shape.count;
    return add_as(call, id, buffer, call->chooses_layout && is_broadcast ? &buffer->shape : nullptr);
}

static void add_scale(struct call *call, int of, const struct km_buffer *buffer, int mask) {
    if (!buffer)
        return;
    add(call, DNNL_ARG_ATTR_SCALES | of, buffer);
    DO(dnnl_primitive_attr_set_scales_mask(call->attributes, of, mask ? mask : (int)buffer->mask));
}

static void add_zero_point(struct call *call, int of, const struct km_buffer *buffer) {
    if (!buffer)
        return;
    add(call, DNNL_ARG_ATTR_ZERO_POINTS | of, buffer);
    DO(dnnl_primitive_attr_set_zero_points_mask(call->attributes, of, (int)buffer->mask));
}

static void add_post_op(struct call *call, dnnl_post_ops_t list, int i) {
    const struct km_post_op *op = &call->problem->post_ops[i];
    const json_t *json = json_array_get(json_object_get(call->problem->manifest->resolved, "post_ops"), i);
    const struct km_buffer *operand = op->operand.buffer;
    const int id = DNNL_ARG_ATTR_MULTIPLE_POST_OP(i);
    if (op->kind == KM_POST_SUM) {
        const dnnl_data_type_t type =
            op->operand.type == operand->type ? dnnl_data_type_undef : data_type(op->operand.type);
        DO(dnnl_post_ops_append_sum(list, (float)op->alpha, (int32_t)op->beta, type));
    } else if (op->kind == KM_POST_ELTWISE) {
        DO(dnnl_post_ops_append_eltwise(list, algorithm("eltwise_", json), (float)op->alpha, (float)op->beta));
    } else if (op->alg == KM_PRELU) {
        int mask = 0;
        for (int dim = 0; dim < operand->shape.rank; dim++)
            mask |= (operand->shape.dims[dim] > 1) << dim;
        add(call, id | DNNL_ARG_WEIGHTS, operand);
        DO(dnnl_post_ops_append_prelu(list, mask));
    } else {
        DO(dnnl_post_ops_append_binary(list, algorithm("binary_", json),
                                       add_operand(call, id | DNNL_ARG_SRC_1, operand)));
    }
}

static void add_attributes(struct call *call) {
    const struct km_problem *p = call->problem;
    DO(dnnl_primitive_attr_create(&call->attributes));
    if (p->tf32)
        DO(dnnl_primitive_attr_set_fpmath_mode(call->attributes, dnnl_fpmath_mode_tf32));
    // oneDNN's mask for the weights' scales counts the weights' own dimensions.
    const struct km_buffer *second = p->scale[1].buffer;
    const bool per_channel = p->op == KM_DECONV && second && second->mask;
    const int weights_mask = !per_channel ? 0 : p->conv.weights->shape.rank > p->dst->shape.rank ? 3 : 1;
    add_scale(call, DNNL_ARG_SRC, p->scale[0].buffer, 0);
    add_scale(call, p->op == KM_BINARY ? DNNL_ARG_SRC_1 : DNNL_ARG_WEIGHTS, second, weights_mask);
    add_scale(call, DNNL_ARG_DST, p->dst_scale.buffer, 0);
    add_zero_point(call, DNNL_ARG_SRC, p->src_zero_point.buffer);
    add_zero_point(call, DNNL_ARG_DST, p->dst_zero_point.buffer);
    dnnl_post_ops_t list = nullptr;
    DO(dnnl_post_ops_create(&list));
    for (int i = 0; i < p->post_op_count; i++)
        add_post_op(call, list, i);
    DO(dnnl_primitive_attr_set_post_ops(call->attributes, list));
}

static const_dnnl_memory_desc_t add_activations(struct call *call, int id, const struct km_buffer *buffer) {
    return add_as(call, id, buffer, call->chooses_layout ? &buffer->shape : nullptr);
}

static dnnl_status_t describe_convolution(struct call *call, enum km_op op, dnnl_primitive_desc_t *desc) {
    const struct km_conv *conv = &call->problem->conv;
    const int axes = conv->wide->shape.rank - 2;
    dnnl_dims_t strides, dilations, before, after;
    for (int i = 0; i < axes; i++) {
        const struct km_axis *axis = &conv->axes[3 - axes + i];
        strides[i] = axis->stride, dilations[i] = axis->spacing - 1, before[i] = axis->pad;
        after[i] = (axis->narrow - 1) * axis->stride + (axis->taps - 1) * axis->spacing + 1 - axis->wide - axis->pad;
    }
    struct km_shape filter = conv->weights->shape;
    int64_t *channels = filter.dims + filter.rank - axes - 2;
    channels[op == KM_DECONV] = conv->narrow_channels, channels[op != KM_DECONV] = conv->wide_channels;

    static const struct {
        int wide, narrow, weights, bias;
    } ids[] = {[KM_CONV_BWD_WEIGHTS] = {DNNL_ARG_SRC, DNNL_ARG_DIFF_DST, DNNL_ARG_DIFF_WEIGHTS, DNNL_ARG_DIFF_BIAS},
               [KM_CONV_BWD_DATA] = {DNNL_ARG_DIFF_SRC, DNNL_ARG_DIFF_DST, DNNL_ARG_WEIGHTS, DNNL_ARG_BIAS},
               [KM_DECONV] = {DNNL_ARG_DST, DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_BIAS}};
    const_dnnl_memory_desc_t wide = add_activations(call, ids[op].wide, conv->wide),
                             narrow = add_activations(call, ids[op].narrow, conv->narrow),
                             weights = add_as(call, ids[op].weights, conv->weights, &filter),
                             bias = add(call, ids[op].bias, conv->bias);
    if (op == KM_CONV_BWD_WEIGHTS)
        return dnnl_convolution_backward_weights_primitive_desc_create(desc, call->engine, dnnl_convolution_direct,
                                                                       wide, weights, bias, narrow, strides, dilations,
                                                                       before, after, nullptr, call->attributes);
    if (op == KM_CONV_BWD_DATA)
        return dnnl_convolution_backward_data_primitive_desc_create(desc, call->engine, dnnl_convolution_direct, wide,
                                                                    weights, narrow, strides, dilations, before, after,
                                                                    nullptr, call->attributes);
    return dnnl_deconvolution_forward_primitive_desc_create(desc, call->engine, dnnl_forward_inference,
                                                            dnnl_deconvolution_direct, narrow, weights, bias, wide,
                                                            strides, dilations, before, after, call->attributes);
}

static dnnl_status_t describe(struct call *call, enum km_op op, dnnl_primitive_desc_t *desc) {
    const struct km_problem *p = call->problem;
    add_attributes(call);
    if (km_is_conv(p))
        return describe_convolution(call, op, desc);
    const_dnnl_memory_desc_t src = add(call, DNNL_ARG_SRC, p->src[0].buffer), dst = add(call, DNNL_ARG_DST, p->dst);
    if (op == KM_REORDER)
        return dnnl_reorder_primitive_desc_create(desc, src, call->engine, dst, call->engine, call->attributes);
    const_dnnl_memory_desc_t src1 = add_operand(call, DNNL_ARG_SRC_1, p->src[1].buffer),
                             src2 = add(call, DNNL_ARG_SRC_2, p->condition.buffer);
    return dnnl_binary_primitive_desc_create_v2(desc, call->engine, algorithm("binary_", p->manifest->resolved), src,
                                                src1, src2, dst, call->attributes);
}

static void fill(struct argument *argument, uint64_t seed) {
    const struct km_type_info *type = &km_types[argument->buffer->type];
    const size_t bytes = dnnl_memory_desc_get_size(argument->desc);
    const int64_t count = (int64_t)bytes / type->size;
    const double reach = km_is_float(argument->buffer->type) ? 1 : 100;
    const struct km_tensor tensor = {argument->buffer->type, {1, {count}, count}, argument->data};
    km_fill_tensor(&tensor, &(struct km_fill){.low = fmax(type->lowest, -reach), .high = reach}, seed);
    if (argument->buffer->role == KM_INOUT)
        argument->original = memcpy(must(malloc(bytes + 1)), argument->data, bytes);
}

static void allocate(struct call *call, const_dnnl_primitive_desc_t desc, dnnl_exec_arg_t *memories) {
    for (int i = 0; i < call->count; i++) {
        struct argument *argument = &call->arguments[i];
        const_dnnl_memory_desc_t chosen = dnnl_primitive_desc_query_md(desc, dnnl_query_exec_arg_md, argument->id);
        if (chosen && dnnl_memory_desc_get_size(chosen))
            argument->desc = chosen;
        const bool in_place = i > 0 && argument->buffer == argument[-1].buffer;
        memories[i].arg = argument->id;
        void *data = in_place ? argument[-1].data : DNNL_MEMORY_ALLOCATE; // NOLINT(performance-no-int-to-ptr)
        DO(dnnl_memory_create(&memories[i].memory, argument->desc, call->engine, data));
        DO(dnnl_memory_get_data_handle(memories[i].memory, &argument->data));
        if (!in_place)
            fill(argument, (uint64_t)i);
    }
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Runs for about `budget` microseconds, and at least `least` times.
static double median_time(const struct call *call, dnnl_primitive_t primitive, const dnnl_exec_arg_t *memories,
                          double budget, int least) {
    dnnl_stream_t stream = nullptr;
    DO(dnnl_stream_create(&stream, call->engine, dnnl_stream_default_flags));
    double times[MOST_RUNS];
    int runs = 0;
    while (runs < MOST_RUNS && (runs < least || budget > 0)) {
        for (const struct argument *argument = call->arguments; argument < call->arguments + call->count; argument++)
            if (argument->original)
                memcpy(argument->data, argument->original, dnnl_memory_desc_get_size(argument->desc));
        const double start = omp_get_wtime();
        DO(dnnl_primitive_execute(primitive, stream, call->count, memories));
        DO(dnnl_stream_wait(stream));
        times[runs] = (omp_get_wtime() - start) * 1e6;
        budget -= times[runs++];
    }
    qsort(times, (size_t)runs, sizeof *times, compare_times);
    return times[runs / 2];
}

// False if oneDNN has no optimised code for the problem as `op`.
static bool time_as(struct call call, enum km_op op) {
    dnnl_primitive_desc_t desc = nullptr;
    const dnnl_status_t status = describe(&call, op, &desc);
    if (status == dnnl_unimplemented)
        return false;
    check(status, "describing the problem");
    const char *implementation = nullptr;
    DO(dnnl_primitive_desc_query(desc, dnnl_query_impl_info_str, 0, (void *)&implementation));
    if (starts_with(implementation, "ref") || strstr(implementation, "+ref"))
        return false;

    dnnl_primitive_t primitive = nullptr;
    dnnl_exec_arg_t memories[MOST_ARGUMENTS];
    DO(dnnl_primitive_create(&primitive, desc));
    allocate(&call, desc, memories);
    median_time(&call, primitive, memories, WARM_MICROSECONDS, 2);
    printf("%s%s median %.3f us\n", op == KM_DECONV ? "deconv/" : "", implementation,
           median_time(&call, primitive, memories, MEASURED_MICROSECONDS, LEAST_RUNS));
    for (int i = 0; i < call.count; i++) {
        DO(dnnl_memory_destroy(memories[i].memory));
        free(call.arguments[i].original);
    }
    return true;
}

int main(int argc, char **argv) {
    if (argc != 3 || (strcmp(argv[1], "any") != 0 && strcmp(argv[1], "same") != 0))
        return complain(STATUS_BAD_INPUT, "usage: onednn any|same MANIFEST");
    const char *cause = nullptr;
    char *text = file_read_text(argv[2], &cause);
    if (!text)
        return complain(STATUS_BAD_INPUT, "%s: %s", argv[2], cause);
    struct km_manifest manifest;
    struct km_problem problem;
    struct km_error error;
    const bool is_read =
        km_manifest_parse(text, strlen(text), &manifest, &error) && km_problem_read(&manifest, &problem, &error);
    free(text);
    if (!is_read)
        return complain(STATUS_BAD_INPUT, "%s: %s", argv[2], error.message);

    struct call call = {.problem = &problem, .chooses_layout = strcmp(argv[1], "any") == 0};
    DO(dnnl_engine_create(&call.engine, dnnl_cpu, 0));
    const bool as_deconvolution = problem.op == KM_CONV_BWD_DATA && time_as(call, KM_DECONV);
    if (!time_as(call, problem.op) && !as_deconvolution)
        return complain(STATUS_FAILED, "onednn: no optimised implementation");
    return STATUS_OK;
}
