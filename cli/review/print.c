#include <stdlib.h>
#include <string.h>

#include "cli/review/review.h"
#include "generator/colour.h"

enum { COLUMNS = 120, MOST_NAMES_UNFOLDED = 12, MOST_LINES_UNFOLDED = 40 };

static const char *const count_names[FATES] = {"added", "removed", "changed in meaning", "changed in code alone",
                                               "unchanged"};
static const char *const headings[FATES] = {"Added", "Removed", "Changed in meaning", "Changed in code alone"};

static const char *member(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

// Text from a file's name or a manifest. In Markdown it is a code span, which nothing in it may end.
static void print_value(const char *text, enum colour colour, bool as_markdown) {
    char *copy = must(strdup(text));
    for (char *c = copy; *c; c++)
        *c = (char)((unsigned char)*c < ' ' || *c == '`' ? '?' : *c);
    print_in(as_markdown ? PLAIN : colour, stdout, as_markdown ? "`%s`" : "%s", copy);
    free(copy);
}

static void print_names(const struct strings *stems, bool as_markdown) {
    const bool folds = as_markdown && stems->count > MOST_NAMES_UNFOLDED;
    const char *indent = as_markdown ? "" : "  ";
    if (folds)
        printf("<details><summary>%zu kernels</summary>\n\n", stems->count);
    for (size_t i = 0, column = 0; i < stems->count; i++) {
        const size_t width = strlen(stems->items[i]) + strlen(", ");
        const bool breaks = !as_markdown && i && column + width >= COLUMNS;
        printf("%s%s", !i ? "" : breaks ? ",\n" : ", ", !i || breaks ? indent : "");
        column = (breaks ? 0 : column) + width;
        print_value(stems->items[i], PLAIN, as_markdown);
    }
    puts(folds ? "\n\n</details>" : "");
}

static void print_difference(const json_t *difference, enum fate fate, bool as_markdown) {
    const char *item = member(difference, "item"), *old = member(difference, "old"), *new = member(difference, "new");
    printf(as_markdown ? "- %s" : "      %s", member(difference, "aspect"));
    if (*item) {
        putchar(' ');
        print_value(item, PLAIN, as_markdown);
    }
    fputs(fate != CHANGED || (old && new) ? ": " : old ? ": removed " : ": added ", stdout);
    if (old)
        print_value(old, RED, as_markdown);
    fputs(old && new ? " -> " : "", stdout);
    if (new)
        print_value(new, GREEN, as_markdown);
    putchar('\n');
}

static void print_heading(const char *text, bool as_markdown) {
    putchar('\n');
    print_in(as_markdown ? PLAIN : BOLD, stdout, as_markdown ? "### %s" : "%s", text);
    putchar('\n');
}

static void print_groups(const struct review *review, enum fate fate, bool as_markdown) {
    print_heading(headings[fate], as_markdown);
    for (size_t i = 0; i < review->group_count; i++) {
        const struct kernel_group *group = &review->groups[i];
        if (group->fate != fate)
            continue;
        fputs(as_markdown ? "\n" : "", stdout);
        print_names(&group->stems, as_markdown);
        fputs(as_markdown && json_array_size(group->meaning) ? "\n" : "", stdout);
        for (size_t line = 0; line < json_array_size(group->meaning); line++)
            print_difference(json_array_get(group->meaning, line), fate, as_markdown);
    }
}

static void print_hunks(const struct review *review, const struct code_section *section, FILE *stream) {
    print_in(BOLD, stream, "--- a/%s\n+++ b/%s", section->example->path, section->example->path);
    fputc('\n', stream);
    code_print(&review->code, section, stream);
}

static void print_fenced_hunks(const struct review *review, const struct code_section *section) {
    char *text = nullptr;
    size_t size = 0, lines = 0, fence_length = 3;
    FILE *stream = must(open_memstream(&text, &size));
    print_hunks(review, section, stream);
    for (const char *c = text_of_stream(stream, &text); *c; c++) {
        lines += *c == '\n';
        fence_length = *c == '`' && strspn(c, "`") >= fence_length ? strspn(c, "`") + 1 : fence_length;
    }
    char *fence = memset(must(calloc(fence_length + 1, 1)), '`', fence_length);
    if (lines > MOST_LINES_UNFOLDED)
        printf("\n<details><summary>%zu lines</summary>\n", lines);
    printf("\n%sdiff\n%s%s\n%s", fence, text, fence, lines > MOST_LINES_UNFOLDED ? "\n</details>\n" : "");
    free(fence);
    free(text);
}

static void print_section(const struct review *review, size_t index, bool as_markdown) {
    const struct code_section *section = &review->code.sections[index];
    char *heading = string_format("Code change %zu of %zu, in %zu kernel%s", index + 1, review->code.section_count,
                                  section->stems->count, section->stems->count > 1 ? "s" : "");
    print_heading(heading, as_markdown);
    free(heading);
    fputs(as_markdown ? "\n" : "", stdout);
    print_names(section->stems, as_markdown);
    as_markdown ? print_fenced_hunks(review, section) : print_hunks(review, section, stdout);
}

void review_print(const struct review *review, bool as_markdown) {
    if (!review->group_count) {
        puts(review->counts[UNCHANGED] ? "No kernel changed." : "No kernel changed: neither folder holds one.");
        return;
    }
    const char *separator = "Kernels: ";
    for (enum fate fate = 0; fate < FATES; fate++) {
        if (review->counts[fate]) {
            printf("%s%zu %s", separator, review->counts[fate], count_names[fate]);
            separator = ", ";
        }
    }
    puts(".");
    for (enum fate fate = 0; fate < UNCHANGED; fate++)
        if (review->counts[fate])
            print_groups(review, fate, as_markdown);
    for (size_t i = 0; i < review->code.section_count; i++)
        print_section(review, i, as_markdown);
}
