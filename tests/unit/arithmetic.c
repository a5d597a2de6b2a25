#include <math.h>

#include "runtime/reference/arithmetic.h"
#include "tests/unit/unit.h"

static struct km_row row;

static void start(double value) {
    km_row_constant(&row, 1, value);
}

static void apply(const char *name, double alpha, double beta) {
    km_apply(&row, km_function_named(name), alpha, beta, KM_F32);
}

static void combine(enum km_alg alg, double value) {
    struct km_row other;
    km_row_constant(&other, 1, value);
    km_combine(&row, alg, &other, KM_F32);
}

static bool is_range(double low, double high) {
    return row.low[0] == low && (row.is_point ? row.low : row.high)[0] == high;
}

TEST(rounds_to_each_type) {
    static const struct {
        enum km_type type;
        double value, rounded;
    } cases[] = {
        {KM_S8, 2.5, 2},
        {KM_S8, -3.5, -4},
        {KM_S8, 127.5, 127},
        {KM_U8, -INFINITY, 0},
        {KM_S32, 0x1p31, 0x1p31 - 1},
        {KM_S32, NAN, 0},
        {KM_S32, -0.25, 0},
        {KM_F16, 2049, 2048},
        {KM_F16, 2049 + 0x1p-30, 2050}, // by way of f32 this would tie
        {KM_F16, 65519, 65504},
        {KM_F16, 65520, INFINITY},
        {KM_F16, -0x1p-25, -0.0},
        {KM_F16, 0x3p-25, 0x1p-23},
        {KM_BF16, 259, 260},
        {KM_BF16, 0x1.FFp127, INFINITY},
        {KM_BF16, 1e300, INFINITY},
        {KM_BF16, 0x1.8p-133, 0x1p-132},
        {KM_F32, 0x1p24 + 1, 0x1p24},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double value = cases[i].value;
        km_round(cases[i].type, 1, &value);
        assert_int_equal(km_bits_of(value), km_bits_of(cases[i].rounded));
    }
}

TEST(every_16_bit_float_survives_a_round_trip) {
    for (enum km_type type = KM_F16; type <= KM_BF16; type++) {
        for (unsigned pattern = 0; pattern <= UINT16_MAX; pattern++) {
            uint16_t bits = pattern;
            const struct km_tensor tensor = {type, {1, {1}, 1}, &bits};
            double value = 0;
            km_load(&tensor, 0, 1, &value);
            assert_int_equal(!!isnan(value), (pattern & 0x7FFF) > (type == KM_F16 ? 0x7C00 : 0x7F80));
            assert_true(pattern != 0x3C00 || value == (type == KM_F16 ? 1 : 0x1p-7));
            km_round(type, 1, &value);
            km_store(&tensor, 0, 1, &value);
            assert_true(isnan(value) || bits == pattern);
        }
    }
}

TEST(each_step_rounds_on_its_own) {
    start(1 + 0x1p-12);
    apply("linear", 1 + 0x1p-12, -1);
    assert_true(is_range(0x1p-11, 0x1p-11)); // a fused multiply-add would keep 2^-24 more
}

TEST(functions_have_their_values_within_a_few_ulps) {
    static const struct {
        const char *name;
        double alpha, beta, v, value;
    } cases[] = {
        {"relu", 0.5, 0, -3, -1.5},
        {"elu", 2, 0, -1, -1.2642411177},
        {"pow", 3, 0.5, 4, 6},
        {"clip", -1, 2, 5, 2},
        {"round", 0, 0, 2.5, 2},
        {"logistic", 0, 0, 1, 0.7310585786},
        {"swish", 2, 0, 1, 0.8807970780},
        {"soft_relu", 2, 0, 1, 1.0634640055},
        {"mish", 0, 0, 1, 0.8650983883},
        {"hardswish", 0.25, 0.5, 1, 0.75},
        {"gelu_tanh", 0, 0, 1, 0.8411919906},
        {"gelu_erf", 0, 0, 1, 0.8413447461},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        start(cases[i].v);
        apply(cases[i].name, cases[i].alpha, cases[i].beta);
        const double low = row.low[0], high = row.is_point ? low : row.high[0];
        assert_true(low <= cases[i].value && cases[i].value <= high);
        assert_true(high - low <= 36 * 0x1p-23 * fabs(cases[i].value));
        start(NAN);
        apply(cases[i].name, cases[i].alpha, 0);
        assert_true(isnan(row.low[0]));
    }
}

TEST(a_comparison_is_open_only_within_the_error_before_it) {
    const float exact = (float)tanh(0.5);
    for (enum km_alg alg = KM_GE; alg <= KM_NE; alg++) {
        start(0.5);
        apply("tanh", 0, 0);
        combine(alg, exact);
        assert_true(is_range(0, 1));
        start(0.5);
        apply("tanh", 0, 0);
        combine(alg, exact + 1e-6);
        const bool truth = alg == KM_LE || alg == KM_LT || alg == KM_NE;
        assert_true(is_range(truth, truth));
    }
}

TEST(so_is_a_rounding) {
    start(6.25);
    apply("sqrt", 0, 0);
    apply("round", 0, 0);
    assert_true(is_range(2, 3));
    start(6.2501);
    apply("sqrt", 0, 0);
    apply("round", 0, 0);
    assert_true(is_range(3, 3));
}

TEST(a_range_across_zero_keeps_what_happens_at_zero) {
    start(0.5);
    apply("tanh", 0, 0);
    combine(KM_SUB, (float)tanh(0.5));
    const struct km_row across = row;
    apply("square", 0, 0);
    assert_true(row.low[0] == 0 && row.high[0] > 0 && !row.flags[0]);
    row = across;
    apply("log", 0, 0);
    assert_true(row.low[0] == -INFINITY && row.high[0] < -14 && row.flags[0] == KM_MAY_BE_NAN);
    combine(KM_LT, 0);
    assert_true(is_range(0, 1) && !row.flags[0]);
    row = across;
    apply("pow", 1, -1);
    assert_true(is_range(-INFINITY, INFINITY));
}

TEST(nan_passes_through_min_and_max_but_not_comparisons) {
    for (enum km_alg alg = KM_MIN; alg <= KM_NE; alg++) {
        for (int side = 0; side < 2; side++) {
            start(side ? 1 : NAN);
            combine(alg, side ? NAN : 1);
            assert_true(alg <= KM_MAX ? isnan(row.low[0]) : row.low[0] == (alg == KM_NE));
        }
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounds_to_each_type),
        cmocka_unit_test(every_16_bit_float_survives_a_round_trip),
        cmocka_unit_test(each_step_rounds_on_its_own),
        cmocka_unit_test(functions_have_their_values_within_a_few_ulps),
        cmocka_unit_test(a_comparison_is_open_only_within_the_error_before_it),
        cmocka_unit_test(so_is_a_rounding),
        cmocka_unit_test(a_range_across_zero_keeps_what_happens_at_zero),
        cmocka_unit_test(nan_passes_through_min_and_max_but_not_comparisons),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
