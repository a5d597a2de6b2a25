#include "runtime/npy.h"

#include <stdio.h>

#include "tests/unit/unit.h"

#define HEADER(descr, fortran, shape) "{'descr': '" descr "', 'fortran_order': " fortran ", 'shape': " shape ", }  \n"
#define DATA(bytes) bytes, sizeof(bytes) - 1

static struct km_error error;
static bool is_rounded;
static double values[6];

// Reads a file of this format version into a tensor of 1 x rows x columns.
static bool load(int version, const char *header, const char *data, size_t size, enum km_type type, int rows,
                 int columns) {
    uint8_t file[512] = {0x93, 'N', 'U', 'M', 'P', 'Y', version, 0, strlen(header)};
    const size_t start = version == 1 ? 10 : 12, length = strlen(header);
    snprintf((char *)file + start, sizeof file - start, "%s", header);
    memcpy(file + start + length, data, size);
    double storage[6];
    const struct km_tensor tensor = {type, {3, {1, rows, columns}, rows * columns}, storage};
    struct km_npy npy;
    if (!km_npy_parse(file, start + length + size, &npy, &error) || !km_npy_convert(&npy, &tensor, &is_rounded, &error))
        return false;
    km_load(&tensor, 0, rows * columns, values);
    return true;
}

TEST(each_type_and_byte_order_gives_its_values) {
    static const struct {
        const char *header, *data;
        size_t size;
        double first, second;
    } cases[] = {
        {HEADER("|b1", "False", "(2,)"), DATA("\0\1"), 0, 1},
        {HEADER("|i1", "False", "(2,)"), DATA("\xFE\3"), -2, 3},
        {HEADER("|u1", "False", "(2,)"), DATA("\xFE\3"), 254, 3},
        {HEADER(">i2", "False", "(2,)"), DATA("\xFF\xFE\1\0"), -2, 256},
        {HEADER("<u4", "False", "(2,)"), DATA("\0\0\0\x80\1\0\0\0"), 0x1p31, 1},
        {HEADER("<i8", "False", "(2,)"), DATA("\xFE\xFF\xFF\xFF\xFF\xFF\xFF\xFF\0\0\0\0\1\0\0\0"), -2, 0x1p32},
        {HEADER(">f2", "False", "(2,)"), DATA("\xC1\0\0\1"), -2.5, 0x1p-24},
        {HEADER("<f4", "False", "(2,)"), DATA("\0\0\x20\xC0\0\0\x80\x3F"), -2.5, 1},
        {HEADER(">f8", "False", "(2,)"), DATA("\xC0\4\0\0\0\0\0\0\x3F\xF0\0\0\0\0\0\0"), -2.5, 1},
        {"{\"shape\":(1L,2L),\"descr\":\"u1\",\"fortran_order\":False}", DATA("\1\2"), 1, 2},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_true(load((int)i % 3 + 1, cases[i].header, cases[i].data, cases[i].size, KM_F32, 1, 2));
        assert_true(values[0] == cases[i].first && values[1] == cases[i].second && !is_rounded);
    }
}

TEST(fortran_order_becomes_logical_order) {
    assert_true(load(1, HEADER("|u1", "True", "(2, 3, 1)"), DATA("\0\3\1\4\2\5"), KM_S32, 2, 3));
    for (int i = 0; i < 6; i++)
        assert_true(values[i] == i);
}

TEST(bf16_comes_as_floats_or_as_raw_elements) {
    assert_true(load(1, HEADER("<f4", "False", "()"), DATA("\1\x80\x80\x3F"), KM_BF16, 1, 1));
    assert_true(values[0] == 1 + 0x1p-7 && is_rounded);
    assert_true(load(1, HEADER("<V2", "False", "(1,)"), DATA("\x20\xC0"), KM_BF16, 1, 1));
    assert_true(values[0] == -2.5 && !is_rounded);
}

TEST(a_file_that_cannot_be_taken_names_the_cause) {
    static const struct {
        const char *header, *data;
        size_t size;
        enum km_type type;
        const char *message;
    } cases[] = {
        {HEADER("|u1", "False", "(3,)"), DATA("abc"), KM_F32, "its shape is (3), not (1, 1, 2)"},
        {HEADER("|u1", "False", "(2, 2)"), DATA("abcd"), KM_F32, "its shape is (2, 2)"},
        {HEADER("|u1", "False", "(2,)"), DATA("a"), KM_F32, "it has 1 of its 2 bytes"},
        {HEADER("|u1", "False", "(2,)"), DATA("abc"), KM_F32, "1 more bytes follow"},
        {HEADER("|u1", "False", "(2,)"), DATA("\1\x80"), KM_S8, "s8 cannot hold 128, the element at (0, 0, 1)"},
        {HEADER("<f2", "False", "(2,)"), DATA("\0\xC1\0\0"), KM_S32, "s32 cannot hold -2.5"},
        {HEADER("<f2", "False", "(2,)"), DATA("\0\x7E\0\0"), KM_U8, "u8 cannot hold nan"},
        {HEADER("<u4", "False", "(2,)"), DATA("\0\0\1\0\0\0\0\0"), KM_F16, "f16 cannot hold 65536"},
        {HEADER("<i2", "False", "(2,)"), DATA("abcd"), KM_BF16, "numbers or the bits of bf16"},
        {HEADER("<V2", "False", "(2,)"), DATA("abcd"), KM_F16, "read only as bf16"},
        {HEADER("|O", "False", "(2,)"), DATA(""), KM_F32, "pickled Python objects"},
        {HEADER("<c8", "False", "(2,)"), DATA(""), KM_F32, "complex numbers"},
        {"{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (2,)}", DATA(""), KM_F32, "named fields"},
        {"{'descr': '|u1', 'shape': (2,)}", DATA("ab"), KM_F32, "damaged"},
        {HEADER("<f8", "False", "(0, 4611686018427387904)"), DATA(""), KM_F32, "too large"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_false(load(1, cases[i].header, cases[i].data, cases[i].size, cases[i].type, 1, 2));
        assert_int_equal(error.cause, KM_BAD_INPUT);
        assert_holds(error.message, cases[i].message);
    }
    assert_false(load(4, HEADER("|u1", "False", "(2,)"), DATA("ab"), KM_U8, 1, 2));
    assert_holds(error.message, "version 4");
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_type_and_byte_order_gives_its_values),
                                       cmocka_unit_test(fortran_order_becomes_logical_order),
                                       cmocka_unit_test(bf16_comes_as_floats_or_as_raw_elements),
                                       cmocka_unit_test(a_file_that_cannot_be_taken_names_the_cause)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
