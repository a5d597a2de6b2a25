#include "runtime/reference.h"
#include "tests/unit/manifests.h"

TEST(reads_buffers_and_launches) {
    const char *json = json_of(TWO_LAUNCHES, "", "");
    struct km_manifest manifest;
    struct km_error error;
    assert_true(km_manifest_parse(json, strlen(json), &manifest, &error));
    assert_int_equal(manifest.buffer_count, 3);
    assert_int_equal(km_manifest_buffer(&manifest, "dst")->shape.count, 6);
    assert_int_equal(manifest.launches[1].args[2], 2);
    assert_int_equal(manifest.launches[0].local[0], 2);
    assert_true(manifest.deterministic);
    km_manifest_free(&manifest);
}

TEST(names_each_fault) {
    static const char *const cases[][3] = {
        {"'format': 1,", "", "not a manifest"},
        {"'format': 1", "'format': 2", "format 1 only"},
        {"'format': 1", "'format': 1, 'format': 1", "duplicate"},
        {"'copy'", "'../copy'", "only letters"},
        {"'copy.cl'", "'../copy.cl'", "own folder"},
        {"'options': '',", "", "options"},
        {"'needs': {}", "'needs': {'magic': 1}", "needs:"},
        {"'needs': {}", "'needs': {'extensions': [1]}", "lists of names"},
        {"'in'", "'input'", "unknown role"},
        {"'f32'", "'f8'", "unknown type"},
        {"[2, 3]", "[2, -3]", "dims must be"},
        {"[2, 3]", "[4294967296, 4294967296, 0]", "dims must be"},
        {"'ba'", "'nc'", "not a letter-form tag"},
        {"'ba'", "'aa'", "not a letter-form tag"},
        {"'ba'", "'aB'", "not a letter-form tag"},
        {"'ba'", "'ab4b'", "not a letter-form tag"},
        {"'ba'", "'aB0b'", "not a letter-form tag"},
        {"'ba'", "'aB9223372036854775807b'", "not a letter-form tag"},
        {"'ba'", "'aB4b'", "24 bytes cannot hold its 8 elements"},
        {"[1, 2]", "[1, 2], 'offset': 1", "cannot hold its 7 elements"},
        {"[1, 2]", "[1, 9223372036854775807]", "one stride per dimension"},
        {"[1, 2]", "[1, 2], 'tag': 'ab'", "either a tag"},
        {"'spare', 'role'", "'src', 'role'", "two buffers are named src"},
        {"['src', 'dst']", "['src', 'other']", "argument 1 names no buffer"},
        {"[2, 1, 1]", "[4, 1, 1]", "does not divide"},
        {"[6, 1, 1]", "[6]", "three positive sizes"},
        {"'reorder'", "'softmax'", "no reference for the op"},
        {"'resolved': {'post_ops': []},", "", "no \"resolved\""},
        {"'out'", "'in'", "needs the output dst"},
        {"[2, 3], 'tag'", "[3, 2], 'tag'", "src does not broadcast"},
        {"'post_ops': []", "'post_ops': [{'kind': 'sum'}]", "dst must be an input"},
        {"'scratch'", "'out', 'type': 'f32', 'dims': [2], 'tag': 'a'", "no use for spare"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *json = json_of(TWO_LAUNCHES, cases[i][0], cases[i][1]);
        struct km_manifest manifest;
        struct km_reference reference;
        struct km_error error = {};
        if (km_manifest_parse(json, strlen(json), &manifest, &error))
            assert_false(km_builtin_reference(&manifest, &reference, &error));
        km_manifest_free(&manifest);
        assert_holds(error.message, cases[i][2]);
        assert_int_equal(error.cause, KM_BAD_MANIFEST);
    }
}

TEST(twice_blocked_tag) {
    const struct km_shape shape = {3, {17, 19, 2}, 17 * 19 * 2};
    struct km_layout layout;
    int64_t offsets[17 * 19 * 2];
    assert_true(km_layout_from_tag(&shape, "ABc8b16a2b", &layout));
    assert_int_equal(layout.extent, 32 * 32 * 2);
    km_layout_offsets(&shape, &layout, 0, 5, offsets);
    km_layout_offsets(&shape, &layout, 5, (int)shape.count - 5, offsets + 5);
    for (int i = 0; i < shape.count; i++) {
        const int a = i / 38, b = i / 2 % 19, c = i % 2;
        assert_int_equal(offsets[i], ((((a / 16 * 2 + b / 16) * 2 + c) * 8 + b % 16 / 2) * 16 + a % 16) * 2 + b % 2);
    }
}

TEST(offsets_past_32_bits) {
    const struct km_shape shape = {3, {3, 1 << 30, 4}, 3LL << 32};
    struct km_layout layout;
    int64_t offsets[2];
    assert_true(km_layout_from_tag(&shape, "acb", &layout));
    km_layout_offsets(&shape, &layout, (2LL << 32) - 1, 2, offsets);
    assert_int_equal(offsets[0], (2LL << 32) - 1);
    assert_int_equal(offsets[1], 2LL << 32);
    assert_false(km_layout_is_plain(&shape, &layout));
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_buffers_and_launches), cmocka_unit_test(names_each_fault),
                                       cmocka_unit_test(twice_blocked_tag), cmocka_unit_test(offsets_past_32_bits)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
