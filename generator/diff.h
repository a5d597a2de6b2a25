// The lines that differ between two texts, and unified diffs of them.
#ifndef KERNMINT_DIFF_H
#define KERNMINT_DIFF_H

#include <stdio.h>

enum side { OLD, NEW, SIDES };

struct diff_line {
    const char *text;
    int length; // with its newline, if it has one
};

// On each side, the lines from `begin` (from 0) up to `end`. Between two edits is at least one common line.
struct edit {
    size_t begin[SIDES], end[SIDES];
};

struct diff {
    struct diff_line *lines[SIDES];
    size_t line_counts[SIDES];
    struct edit *edits;
    size_t edit_count;
};

// The texts must outlive the diff.
struct diff diff_texts(const char *old_text, const char *new_text);
void diff_free(struct diff *diff);

// Whether an edit is so near the one before that one hunk should show both.
bool diff_joins_previous(const struct diff *diff, size_t edit);
// One hunk of the edits from `first` to `last`, whose context stops short of any other.
void diff_print_hunk(const struct diff *diff, size_t first, size_t last, FILE *stream);

// A whole unified diff. A text is nullptr if there is no such file.
void print_diff(const char *path, const char *old_text, const char *new_text, FILE *stream);

#endif
