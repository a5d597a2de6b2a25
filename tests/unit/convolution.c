// The blocked, threaded convolution references against the definition's plain loops.
#include <stdlib.h>

#include "runtime/reference.h"
#include "runtime/validate/fill.h"
#include "tests/unit/manifests.h"

enum { WIDE, NARROW, WEIGHTS };

// In a convolution's terms. Both axes share the kernel, stride, pad and dilation.
struct shape {
    int g, mb, ic, oc, ih, iw, oh, ow, k, s, p, d;
};

static void describe(const struct shape *c, const char *op, int output, struct km_manifest *manifest) {
    const bool deconv = strcmp(op, "deconv") == 0;
    const char *const names[][3] = {
        {"diff_src", "diff_dst", "weights"}, {"dst", "src", "weights"}, {"src", "diff_dst", "diff_weights"}};
    const char *const *name = names[output + deconv];
    const int oc = deconv ? c->ic : c->oc, ic = deconv ? c->oc : c->ic;
    char text[MANIFEST_SIZE];
    struct km_error error;
#define AXIS "{'input': %d, 'output': %d, 'kernel': %d, 'stride': %d, 'pad': %d, 'dilation': %d}"
#define BUFFER "{'name': '%s', 'role': '%s', 'type': 'f32', 'bytes': 1000000000, "
    snprintf(text, sizeof text,
             "{'format': 1, 'name': 'n', 'op': '%s', 'target': 't', 'variant': 'v', 'source': 's', 'options': '',"
             "'launches': [], 'resolved': {'conv': {'groups': %d, 'grouped': true, 'mb': %d, 'ic': %d, 'oc': %d,"
             "'axes': [" AXIS "," AXIS "]}}, 'buffers': [" BUFFER "'tag': 'abcd', 'dims': [%d, %d, %d, %d]}," BUFFER
             "'tag': 'abcd', 'dims': [%d, %d, %d, %d]}," BUFFER "'tag': 'abcde', 'dims': [%d, %d, %d, %d, %d]}]}",
             op, c->g, c->mb, ic, oc, deconv ? c->oh : c->ih, deconv ? c->ih : c->oh, c->k, c->s, c->p, c->d,
             deconv ? c->ow : c->iw, deconv ? c->iw : c->ow, c->k, c->s, c->p, c->d, name[WIDE],
             output == WIDE ? "out" : "in", c->mb, c->g * c->ic, c->ih, c->iw, name[NARROW], "in", c->mb, c->g * c->oc,
             c->oh, c->ow, name[WEIGHTS], output == WEIGHTS ? "out" : "in", c->g, oc, ic, c->k, c->k);
    const char *json = json_of(text, "", "");
    assert_true(km_manifest_parse(json, strlen(json), manifest, &error));
}

static void by_definition(const struct shape *c, bool deconv, int output, float *const *data) {
    const struct km_shape terms = {8, {c->mb, c->g, c->oc, c->ic, c->oh, c->ow, c->k, c->k}, 0};
    for (int64_t i = 0, at[8]; i < 1L * c->mb * c->g * c->oc * c->ic * c->oh * c->ow * c->k * c->k; i++) {
        km_coordinates(&terms, i, at);
        const int64_t n = at[0], g = at[1], oc = at[2], ic = at[3], oh = at[4], ow = at[5], kh = at[6], kw = at[7];
        const int64_t ih = oh * c->s - c->p + kh * (c->d + 1), iw = ow * c->s - c->p + kw * (c->d + 1);
        if (ih < 0 || ih >= c->ih || iw < 0 || iw >= c->iw)
            continue;
        const int64_t filter = g * c->oc * c->ic + (deconv ? ic * c->oc + oc : oc * c->ic + ic);
        float *x = &data[WIDE][(((n * c->g + g) * c->ic + ic) * c->ih + ih) * c->iw + iw];
        float *w = &data[WEIGHTS][(filter * c->k + kh) * c->k + kw];
        const float y = data[NARROW][(((n * c->g + g) * c->oc + oc) * c->oh + oh) * c->ow + ow];
        *(output == WIDE ? x : w) += y * *(output == WIDE ? w : x);
    }
}

struct expectation {
    const float *values;
    _Atomic int64_t right;
};

static void count_right(void *context, size_t, int64_t first, struct km_row *row) {
    struct expectation *expectation = context;
    for (int i = 0; i < row->count; i++)
        expectation->right += row->is_point && row->low[i] == expectation->values[first + i];
}

static void check(const char *op, int output) {
    static const struct shape shapes[] = {
        {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0},      // one product
        {3, 2, 5, 7, 6, 9, 4, 4, 3, 2, 2, 1},      // groups, strides, dilation, uneven padding
        {2, 3, 1, 1, 31, 37, 14, 20, 2, 2, -1, 0}, // depthwise, negative padding, several rows of pixels
        {1, 1, 137, 131, 3, 3, 3, 2, 2, 1, 1, 0},  // past one block of channels on both sides
        {1, 9, 33, 6, 30, 30, 30, 30, 2, 1, 1, 0}, // large enough for threads
        {1, 1, 2, 2, 2, 2, 2, 2, 1, 9, 5, 0},      // no tap is ever in range
    };
    for (const struct shape *c = shapes; c < shapes + sizeof shapes / sizeof *shapes; c++) {
        struct km_manifest manifest;
        struct km_reference reference;
        struct km_error error;
        struct km_tensor tensors[3];
        float *data[3];
        describe(c, op, output, &manifest);
        assert_true(km_builtin_reference(&manifest, &reference, &error));
        for (int i = 0; i < 3; i++) {
            data[i] = calloc(manifest.buffers[i].shape.count, sizeof(float));
            tensors[i] = (struct km_tensor){KM_F32, manifest.buffers[i].shape, data[i]};
            if (i != output)
                km_fill_tensor(&tensors[i], &(struct km_fill){.low = -9, .high = 9, .step = 1}, i);
        }
        by_definition(c, strcmp(op, "deconv") == 0, output, data);
        struct expectation expectation = {data[output], 0};
        const struct km_sink sink = {count_right, &expectation};
        assert_true(reference.compute(reference.context, KM_EXACT, tensors, &sink, &error));
        assert_int_equal(expectation.right, tensors[output].shape.count);
        for (int i = 0; i < 3; i++)
            free(data[i]);
        reference.close(reference.context);
        km_manifest_free(&manifest);
    }
}

TEST(weight_gradient) {
    check("conv_bwd_weights", WEIGHTS);
}

TEST(data_gradient) {
    check("conv_bwd_data", WIDE);
}

TEST(deconvolution) {
    check("deconv", WIDE);
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(weight_gradient), cmocka_unit_test(data_gradient),
                                       cmocka_unit_test(deconvolution)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
