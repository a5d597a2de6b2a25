#include "generator/suggest.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST = 40 };

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`, ignoring case.
static size_t edit_distance(const char *a, const char *b) {
    const size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST);
    size_t cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const size_t replace = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            cost[i][j] = smaller(replace, smaller(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

char *suggest(const char *word, const struct strings *known) {
    const char *best = nullptr;
    size_t best_distance = strlen(word) / 4 + 2;
    for (size_t i = 0; i < known->count; i++) {
        const size_t distance = edit_distance(word, known->items[i]);
        if (distance < best_distance) {
            best = known->items[i];
            best_distance = distance;
        }
    }
    return best ? string_format(" (did you mean '%s'?)", best) : string_format("%s", "");
}
