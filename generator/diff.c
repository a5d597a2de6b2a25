// Myers's algorithm in linear space ("An O(ND) Difference Algorithm and Its Variations", 1986).
#include "generator/diff.h"

#include <stdlib.h>
#include <string.h>

#include "generator/base.h"
#include "generator/colour.h"

enum { CONTEXT = 3 };

// One side's lines, as numbers that are equal if the lines are.
struct sequence {
    size_t count;
    size_t *numbers;
    bool *is_edited;
    // Only lines that the other side has too are searched.
    long shared_count;
    size_t *shared, *places;
};

static void split_lines(const char *text, struct diff_line **lines, size_t *count) {
    for (;;) {
        *lines = array_grow(*lines, *count, sizeof **lines);
        if (!*text)
            return;
        const char *end = strchrnul(text, '\n');
        end += *end != '\0';
        (*lines)[(*count)++] = (struct diff_line){text, (int)(end - text)};
        text = end;
    }
}

struct bucket {
    const struct diff_line *line;
    bool is_on[SIDES];
};

static size_t find_bucket(const struct bucket *buckets, size_t count, const struct diff_line *line) {
    size_t at = text_hash(line->text, (size_t)line->length) % count;
    while (buckets[at].line && (buckets[at].line->length != line->length ||
                                memcmp(buckets[at].line->text, line->text, (size_t)line->length) != 0))
        at = (at + 1) % count;
    return at;
}

static void number_lines(const struct diff *diff, struct sequence *sides) {
    const size_t bucket_count = 2 * (diff->line_counts[OLD] + diff->line_counts[NEW]) + 1;
    struct bucket *buckets = must(calloc(bucket_count, sizeof *buckets));
    for (enum side side = OLD; side < SIDES; side++) {
        const size_t count = diff->line_counts[side];
        size_t *numbers = must(calloc(3 * count + 1, sizeof *numbers));
        sides[side] = (struct sequence){count, numbers,         must(calloc(count + 1, sizeof(bool))),
                                        0,     numbers + count, numbers + 2 * count};
        for (size_t i = 0; i < count; i++) {
            numbers[i] = find_bucket(buckets, bucket_count, &diff->lines[side][i]);
            buckets[numbers[i]].line = &diff->lines[side][i];
            buckets[numbers[i]].is_on[side] = true;
        }
    }
    for (enum side side = OLD; side < SIDES; side++) {
        struct sequence *own = &sides[side];
        for (size_t i = 0; i < own->count; i++) {
            own->is_edited[i] = !buckets[own->numbers[i]].is_on[!side];
            own->shared[own->shared_count] = own->numbers[i];
            own->places[own->shared_count] = i;
            own->shared_count += !own->is_edited[i];
        }
    }
    free(buckets);
}

struct point {
    long x, y;
};

// How far along `a` a path gets on diagonal k = x - y with one more edit than those in `reach`. `step` is 1 from the
// start of both sequences, or -1 from their ends.
static long extend(const long *reach, long edits, long k, const size_t *a, const size_t *b, struct point size,
                   long step) {
    long x = k == -edits || (k != edits && reach[k - 1] < reach[k + 1]) ? reach[k + 1] : reach[k - 1] + 1;
    while (x < size.x && x - k < size.y && a[step * x] == b[step * (x - k)])
        x++;
    return x;
}

// A point halfway along a shortest path through two sequences that differ at both ends.
static struct point middle(const size_t *a, const size_t *b, struct point size) {
    const long most = (size.x + size.y + 1) / 2 + 1, delta = size.x - size.y;
    long *memory = must(calloc(4 * (size_t)most + 2, sizeof *memory));
    long *forward = memory + most, *backward = forward + 2 * most + 1;
    struct point found = {-1, -1};
    for (long edits = 0; found.x < 0; edits++) {
        for (long k = -edits; found.x < 0 && k <= edits; k += 2) {
            const long x = forward[k] = extend(forward, edits, k, a, b, size, 1);
            if (delta % 2 && labs(delta - k) < edits && x + backward[delta - k] >= size.x)
                found = (struct point){x, x - k};
        }
        for (long k = -edits; found.x < 0 && k <= edits; k += 2) {
            const long x = backward[k] = extend(backward, edits, k, a + size.x - 1, b + size.y - 1, size, -1);
            if (delta % 2 == 0 && labs(delta - k) <= edits && x + forward[delta - k] >= size.x)
                found = (struct point){size.x - x, size.y - (x - k)};
        }
    }
    free(memory);
    return found;
}

static void mark_edited(struct sequence *sides, struct point from, struct point to) {
    const size_t *a = sides[OLD].shared, *b = sides[NEW].shared;
    while (from.x < to.x && from.y < to.y && a[from.x] == b[from.y])
        from.x++, from.y++;
    while (from.x < to.x && from.y < to.y && a[to.x - 1] == b[to.y - 1])
        to.x--, to.y--;
    if (from.x < to.x && from.y < to.y) {
        const struct point half = middle(a + from.x, b + from.y, (struct point){to.x - from.x, to.y - from.y});
        mark_edited(sides, from, (struct point){from.x + half.x, from.y + half.y});
        mark_edited(sides, (struct point){from.x + half.x, from.y + half.y}, to);
        return;
    }
    while (from.x < to.x)
        sides[OLD].is_edited[sides[OLD].places[from.x++]] = true;
    while (from.y < to.y)
        sides[NEW].is_edited[sides[NEW].places[from.y++]] = true;
}

// Lines that are only added or only removed can often stand at several places. Taking the last one makes the same
// change look the same in every file, and keeps a function with its own closing brace.
static void slide_down(struct sequence *sides, const size_t *at) {
    const enum side side = sides[OLD].is_edited[at[OLD]] ? OLD : NEW;
    struct sequence *own = &sides[side];
    size_t end = at[side];
    while (own->is_edited[end])
        end++;
    if (!sides[!side].is_edited[at[!side]] && end > at[side] && end < own->count &&
        own->numbers[at[side]] == own->numbers[end]) {
        own->is_edited[at[side]] = false;
        own->is_edited[end] = true;
    }
}

struct diff diff_texts(const char *old_text, const char *new_text) {
    struct diff diff = {};
    struct sequence sides[SIDES];
    split_lines(old_text, &diff.lines[OLD], &diff.line_counts[OLD]);
    split_lines(new_text, &diff.lines[NEW], &diff.line_counts[NEW]);
    number_lines(&diff, sides);
    mark_edited(sides, (struct point){0, 0}, (struct point){sides[OLD].shared_count, sides[NEW].shared_count});
    for (size_t at[SIDES] = {}; at[OLD] <= sides[OLD].count; at[OLD]++, at[NEW]++) {
        slide_down(sides, at);
        struct edit edit;
        for (enum side side = OLD; side < SIDES; side++) {
            edit.begin[side] = at[side];
            while (sides[side].is_edited[at[side]])
                at[side]++;
            edit.end[side] = at[side];
        }
        if (edit.end[OLD] > edit.begin[OLD] || edit.end[NEW] > edit.begin[NEW]) {
            diff.edits = array_grow(diff.edits, diff.edit_count, sizeof edit);
            diff.edits[diff.edit_count++] = edit;
        }
    }
    for (enum side side = OLD; side < SIDES; side++) {
        free(sides[side].numbers);
        free(sides[side].is_edited);
    }
    return diff;
}

void diff_free(struct diff *diff) {
    free(diff->lines[OLD]);
    free(diff->lines[NEW]);
    free(diff->edits);
    *diff = (struct diff){};
}

// How many common lines come before an edit, or after the last if `edit` is their count.
static size_t gap_before(const struct diff *diff, size_t edit) {
    return (edit < diff->edit_count ? diff->edits[edit].begin[OLD] : diff->line_counts[OLD]) -
           (edit ? diff->edits[edit - 1].end[OLD] : 0);
}

bool diff_joins_previous(const struct diff *diff, size_t edit) {
    return edit > 0 && edit < diff->edit_count && gap_before(diff, edit) <= 2 * (size_t)CONTEXT;
}

static void print_lines(const struct diff_line *lines, size_t begin, size_t end, char sign, enum colour colour,
                        FILE *stream) {
    for (size_t i = begin; i < end; i++) {
        const bool is_whole = lines[i].text[lines[i].length - 1] == '\n';
        print_in(colour, stream, "%c%.*s", sign, lines[i].length - is_whole, lines[i].text);
        fputs(is_whole ? "\n" : "\n\\ No newline at end of file\n", stream);
    }
}

void diff_print_hunk(const struct diff *diff, size_t first, size_t last, FILE *stream) {
    const size_t before = gap_before(diff, first) < CONTEXT ? gap_before(diff, first) : CONTEXT;
    const size_t after = gap_before(diff, last + 1) < CONTEXT ? gap_before(diff, last + 1) : CONTEXT;
    size_t begin[SIDES], count[SIDES];
    for (enum side side = OLD; side < SIDES; side++) {
        begin[side] = diff->edits[first].begin[side] - before;
        count[side] = diff->edits[last].end[side] + after - begin[side];
    }
    print_in(CYAN, stream, "@@ -%zu,%zu +%zu,%zu @@", begin[OLD] + (count[OLD] > 0), count[OLD],
             begin[NEW] + (count[NEW] > 0), count[NEW]);
    fputc('\n', stream);
    const bool is_coloured = has_colour(stream); // asked once, not for every line
    size_t at = begin[OLD];
    for (const struct edit *edit = diff->edits + first; edit <= diff->edits + last; at = edit++->end[OLD]) {
        print_lines(diff->lines[OLD], at, edit->begin[OLD], ' ', PLAIN, stream);
        print_lines(diff->lines[OLD], edit->begin[OLD], edit->end[OLD], '-', is_coloured ? RED : PLAIN, stream);
        print_lines(diff->lines[NEW], edit->begin[NEW], edit->end[NEW], '+', is_coloured ? GREEN : PLAIN, stream);
    }
    print_lines(diff->lines[OLD], at, at + after, ' ', PLAIN, stream);
}

void print_diff(const char *path, const char *old_text, const char *new_text, FILE *stream) {
    struct diff diff = diff_texts(old_text ? old_text : "", new_text ? new_text : "");
    const char *tab = strchr(path, ' ') ? "\t" : ""; // patch(1) needs it to find the name's end
    if (diff.edit_count) {
        print_in(BOLD, stream, "--- %s%s\n+++ %s%s", old_text ? path : "/dev/null", tab, new_text ? path : "/dev/null",
                 tab);
        fputc('\n', stream);
    }
    for (size_t first = 0, last = 0; first < diff.edit_count; first = ++last) {
        while (diff_joins_previous(&diff, last + 1))
            last++;
        diff_print_hunk(&diff, first, last, stream);
    }
    diff_free(&diff);
}
