// The eltwise functions, and how far from them a right kernel can be.
#include <math.h>

#include "runtime/reference/arithmetic.h"

struct arguments {
    double alpha, beta;
    bool single; // steps round to f32
};

// Each is monotone on either side of zero. Those that are not are v times one that is.
struct km_function {
    const char *name;
    double (*value)(double v, const struct arguments *with);
    int ulps; // the sum of OpenCL's bounds for the built-ins in the formula, and one for the steps around them
    enum { TIMES_V = 1, CANCELS = 2, EITHER_ZERO = 4 } traits; // CANCELS: the ulps are those of 1
};

static constexpr double EXP_OVERFLOWS = 88.72283;
#define FUNCTION(name) static double name(double v, [[maybe_unused]] const struct arguments *with)

static double step(double v, const struct arguments *with) {
    return with->single ? (float)v : v;
}

static double clamp(double v, double low, double high) {
    return fmin(fmax(v, low), high);
}

static double sigmoid(double v) {
    return -v >= EXP_OVERFLOWS ? 0 : 1 / (1 + exp(-v));
}

static double soft_plus(double v) {
    return v >= EXP_OVERFLOWS ? v : log1p(exp(v));
}

// clang-format off
FUNCTION(relu) { return v > 0 ? v : with->alpha * v; }
FUNCTION(elu) { return v > 0 ? v : with->alpha * expm1(v); }
FUNCTION(linear) { return step(with->alpha * v, with) + with->beta; }
FUNCTION(power) { return with->alpha * step(pow(v, with->beta), with); }
FUNCTION(clip) { return clamp(v, with->alpha, with->beta); }
FUNCTION(square) { return v * v; }
FUNCTION(magnitude) { return fabs(v); }
FUNCTION(root) { return sqrt(v); }
FUNCTION(exponential) { return exp(v); }
FUNCTION(logarithm) { return log(v); }
FUNCTION(tangent) { return tanh(v); }
FUNCTION(nearest) { return nearbyint(v); }
FUNCTION(logistic) { return sigmoid(v); }
FUNCTION(swish_gate) { return sigmoid(step(with->alpha * v, with)); }
FUNCTION(soft_relu) { return soft_plus(step(with->alpha * v, with)) / with->alpha; }
FUNCTION(mish_gate) { return tanh(soft_plus(v)); }
FUNCTION(hardsigmoid) { return isnan(linear(v, with)) ? NAN : clamp(linear(v, with), 0, 1); }
FUNCTION(gelu_tanh_gate) { return 0.5 * (1 + tanh(sqrt(M_2_PI) * v * (1 + 0.044715 * v * v))); }
FUNCTION(gelu_erf_gate) { return 0.5 * (1 + erf(v * M_SQRT1_2)); }
// clang-format on

static const struct km_function functions[] = {
    {"relu", relu, 0, EITHER_ZERO},
    {"linear", linear, 0, 0},
    {"clip", clip, 0, EITHER_ZERO},
    {"square", square, 0, 0},
    {"abs", magnitude, 0, 0},
    {"round", nearest, 0, 0},
    {"hardsigmoid", hardsigmoid, 0, EITHER_ZERO},
    {"hardswish", hardsigmoid, 0, EITHER_ZERO | TIMES_V},
    {"sqrt", root, 3, 0},
    {"exp", exponential, 3, 0},
    {"log", logarithm, 3, 0},
    {"tanh", tangent, 5, 0},
    {"elu", elu, 4, 0},
    {"pow", power, 17, 0},
    {"logistic", logistic, 4, 0},
    {"swish", swish_gate, 4, TIMES_V},
    {"soft_relu", soft_relu, 6, 0},
    {"mish", mish_gate, 10, TIMES_V},
    {"gelu_tanh", gelu_tanh_gate, 3, TIMES_V | CANCELS},
    {"gelu_erf", gelu_erf_gate, 5, TIMES_V | CANCELS},
};

const struct km_function *km_function_named(const char *name) {
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (strcmp(functions[i].name, name) == 0)
            return &functions[i];
    return nullptr;
}

static void evaluate(const struct km_function *function, const struct arguments *with, const double *inputs, int count,
                     double *values) {
    for (int i = 0; i < count; i++)
        values[i] = isnan(inputs[i]) ? NAN : function->value(inputs[i], with);
}

// Widens `result` to hold the function of each input, give or take its error.
static void include_values(const struct km_function *function, const struct arguments *with, const double *inputs,
                           struct km_row *result) {
    const int ulps = function->ulps + (function->ulps && !with->single ? 2 : 0); // in f64 the host errs too
    const double relative = ulps * (with->single ? 0x1p-23 : 0x1p-52);
    const double gain = isnormal(with->alpha) ? fmax(fabs(with->alpha), 1 / fabs(with->alpha)) : 1;
    const double subnormal = ulps * gain * (with->single ? 0x1p-149 : 0x1p-1074);
    double values[KM_ROW] = {}, ends[KM_ROW];
    evaluate(function, with, inputs, result->count, values);
    for (int side = -1; side <= (ulps ? 1 : -1); side += 2) {
        for (int i = 0; i < result->count; i++) {
            const bool is_exact = isinf(values[i]) || (values[i] == 0 && (inputs[i] == 0 || isinf(inputs[i])));
            const double error = relative * (function->traits & CANCELS ? 1 : fabs(values[i])) + subnormal;
            ends[i] = is_exact ? values[i] : values[i] + side * error;
        }
        km_round(with->single ? KM_F32 : KM_F64, result->count, ends);
        km_row_include(result, ends);
    }
}

void km_apply(struct km_row *row, const struct km_function *function, double alpha, double beta,
              enum km_type precision) {
    const struct arguments with = {alpha, beta, precision == KM_F32};
    struct km_row result;
    if (row->is_point && !function->ulps) {
        km_row_of_points(&result, row->count);
        result.signed_zeros = row->signed_zeros && !(function->traits & EITHER_ZERO);
        evaluate(function, &with, row->low, row->count, result.low);
        km_round(precision, row->count, result.low);
    } else {
        struct km_row zeros;
        double samples[KM_ROW] = {};
        const bool is_one_value = row->is_point && row->signed_zeros;
        km_row_empty(&result, row->count);
        for (int which = 0; which < (is_one_value ? 1 : KM_SAMPLES + 1); which++) {
            const bool negative_zero = which == KM_SAMPLES; // a negative power tells the two zeros apart
            km_row_constant(&zeros, row->count, negative_zero ? -0.0 : 0.0);
            km_row_sample(row, negative_zero ? 2 : which, zeros.low, samples);
            include_values(function, &with, samples, &result);
        }
    }
    if (function->traits & TIMES_V)
        km_combine(row, KM_MUL, &result, precision);
    else
        *row = result;
}
