#include "generator/diff.h"

#include <stdlib.h>

#include "generator/base.h"
#include "tests/unit/unit.h"

enum { MOST_LINES = 24 };

// Lines of one letter each.
static void draw(char *text, unsigned *seed) {
    const int letters = 1 + rand_r(seed) % 6;
    for (int count = rand_r(seed) % (MOST_LINES + 1); count > 0; count--) {
        *text++ = (char)('a' + rand_r(seed) % letters);
        *text++ = '\n';
    }
    *text = '\0';
}

static size_t longest_common(const char *a, const char *b) {
    size_t table[MOST_LINES + 1][MOST_LINES + 1] = {{0}};
    const size_t rows = strlen(a) / 2, columns = strlen(b) / 2;
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < columns; j++) {
            const size_t without = table[i][j + 1] > table[i + 1][j] ? table[i][j + 1] : table[i + 1][j];
            table[i + 1][j + 1] = a[2 * i] == b[2 * j] ? table[i][j] + 1 : without;
        }
    }
    return table[rows][columns];
}

TEST(edits_are_the_fewest_that_give_the_new_text) {
    for (unsigned round = 0, seed = 1; round < 20000; round++) {
        char old[2 * MOST_LINES + 1] = "", new[2 * MOST_LINES + 1] = "", patched[4 * MOST_LINES + 1] = "";
        draw(old, &seed);
        draw(new, &seed);
        struct diff diff = diff_texts(old, new);
        size_t at = 0, removed = 0;
        for (const struct edit *edit = diff.edits; edit && edit < diff.edits + diff.edit_count; edit++) {
            assert_true(edit == diff.edits || edit->begin[OLD] > at);
            strncat(patched, old + 2 * at, 2 * (edit->begin[OLD] - at));
            strncat(patched, new + 2 * edit->begin[NEW], 2 * (edit->end[NEW] - edit->begin[NEW]));
            removed += edit->end[OLD] - edit->begin[OLD];
            at = edit->end[OLD];
        }
        snprintf(patched + strlen(patched), sizeof old, "%s", old + 2 * at);
        assert_string_equal(patched, new);
        assert_int_equal(strlen(old) / 2 - removed, longest_common(old, new));
        diff_free(&diff);
    }
}

static void expect_diff(const char *old, const char *new, const char *expected) {
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    print_diff("f", old, new, stream);
    assert_string_equal(text_of_stream(stream, &text), expected);
    free(text);
}

TEST(unified_format) {
    expect_diff("a\n", "a\n", "");
    expect_diff(nullptr, "a\n", "--- /dev/null\n+++ f\n@@ -0,0 +1,1 @@\n+a\n");
    expect_diff("a\n", nullptr, "--- f\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-a\n");
    expect_diff("a", "a\n", "--- f\n+++ f\n@@ -1,1 +1,1 @@\n-a\n\\ No newline at end of file\n+a\n");
    expect_diff("x\n1\n2\n3\n4\n5\n6\n7\n", "1\n2\n3\n4\n5\n6\n7\ny\n",
                "--- f\n+++ f\n@@ -1,4 +1,3 @@\n-x\n 1\n 2\n 3\n@@ -6,3 +5,4 @@\n 5\n 6\n 7\n+y\n");
}

TEST(an_added_function_keeps_its_own_brace) {
    expect_diff("f {\n}\nold\n", "f {\n}\ng {\n}\nold\n", "--- f\n+++ f\n@@ -1,3 +1,5 @@\n f {\n }\n+g {\n+}\n old\n");
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(edits_are_the_fewest_that_give_the_new_text),
                                       cmocka_unit_test(unified_format),
                                       cmocka_unit_test(an_added_function_keeps_its_own_brace)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
