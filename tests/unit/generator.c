// The generator's C interface, on the templates in tests/unit/traced/.
#include <lauxlib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "generator/files.h"
#include "generator/generator.h"
#include "generator/precompiled.h"

static char *include_dirs[] = {"tests/unit/traced", "tests/cli/probe"};
static char *arguments[] = {"--reorder", "--attr-post-ops=sum:0.1", "3", "4", "3"};
static const struct generator_options options = {.include_dirs = {include_dirs, 2}, .benchdnn = {arguments, 5}};

enum { KERNEL_COUNT = 3 };

struct fixture {
    struct generator *generator;
    struct generated_kernel kernels[KERNEL_COUNT + 1];
};

static int generate_all(void **state) {
    static struct fixture fixture;
    *state = &fixture;
    enum status status = generator_open(&options, &fixture.generator);
    size_t count = 0;
    while (!status && count <= KERNEL_COUNT && generator_next(fixture.generator, &fixture.kernels[count], &status))
        count++;
    return status || count != KERNEL_COUNT;
}

static int free_all(void **state) {
    struct fixture *fixture = *state;
    for (size_t i = 0; i < KERNEL_COUNT; i++)
        generated_kernel_free(&fixture->kernels[i]);
    generator_close(fixture->generator);
    return 0;
}

static void a_repeated_problem_is_marked(void **state) {
    const struct generated_kernel *kernels = ((struct fixture *)*state)->kernels;
    assert_false(kernels[0].repeat || kernels[1].repeat);
    assert_true(kernels[2].repeat);
    assert_null(kernels[2].spec);
    assert_string_equal(kernels[2].source, kernels[0].source);
}

static void the_manifest_is_json_with_exact_floats(void **state) {
    json_t *manifest = json_loads(((struct fixture *)*state)->kernels[0].manifest, JSON_REJECT_DUPLICATES, nullptr);
    double scale = 0;
    assert_int_equal(
        json_unpack(manifest, "{s{} s[!] s{s[{sf}]}}", "params", "launches", "resolved", "post_ops", "scale", &scale),
        0);
    assert_true(scale == (double)0.1F);
    json_decref(manifest);
}

static void expect_origin(struct fixture *fixture, const char *text, const char *origin) {
    const char *source = fixture->kernels[0].source, *found = strstr(source, text);
    assert_non_null(found);
    size_t line = 1;
    for (; source < found; source++)
        line += *source == '\n';
    char *located = generator_locate(fixture->generator, &fixture->kernels[0], nullptr, line);
    assert_non_null(located);
    assert_string_equal(located, origin);
    free(located);
}

static void lines_lead_back_to_the_innermost_template(void **state) {
    struct fixture *fixture = *state;
    expect_origin(fixture, "kernel void", "tests/unit/traced/probe.cl:1");
    expect_origin(fixture, "from_lua", "tests/unit/traced/probe.cl:5");
    expect_origin(fixture, "int first", "tests/unit/traced/inner.cl:3");
    expect_origin(fixture, "wrapped_end", "tests/unit/traced/inner.cl:4");
    expect_origin(fixture, "last", "tests/unit/traced/probe.cl:6");
    assert_null(generator_locate(fixture->generator, &fixture->kernels[0], nullptr, 1));
    assert_null(generator_locate(fixture->generator, &fixture->kernels[0], nullptr, 1000));
}

static void a_module_is_precompiled_until_it_is_edited(void **) {
    const char *path = TEMPLATES_IN_SOURCE "/lib/text.lua", *cause = nullptr;
    char *text = file_read_text(path, &cause);
    lua_State *lua = luaL_newstate();
    lua_Debug chunk;
    assert_true(precompiled_load(lua, text, "elsewhere/text.lua"));
    lua_getinfo(lua, ">S", &chunk);
    assert_string_equal(chunk.source, "@elsewhere/text.lua");
    text[strlen(text) / 2] ^= 1;
    assert_false(precompiled_load(lua, text, path));
    lua_close(lua);
    free(text);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_repeated_problem_is_marked),
        cmocka_unit_test(the_manifest_is_json_with_exact_floats),
        cmocka_unit_test(lines_lead_back_to_the_innermost_template),
        cmocka_unit_test(a_module_is_precompiled_until_it_is_edited),
    };
    return cmocka_run_group_tests(tests, generate_all, free_all);
}
