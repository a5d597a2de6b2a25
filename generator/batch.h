// benchdnn's arguments and batch files: words, option state and cross products. What the words mean is left to Lua.
#ifndef KERNMINT_BATCH_H
#define KERNMINT_BATCH_H

#include <regex.h>

#include "generator/base.h"

enum { BATCH_MAX_PROBLEMS = 1000000, BATCH_MAX_OPTIONS = 32 };

// An option as it was set once, linked to those that were in force beside it.
struct batch_option {
    const char *name;
    const struct strings *values;
    const struct batch_option *next;
};

// A descriptor, which stands for the problems from `first` to the next descriptor's `first`.
struct batch_descriptor {
    const char *driver, *text, *file;
    size_t line, first;
    const struct batch_option *options;
    const regex_t *pattern; // of --match, or nullptr
};

struct batch {
    // Checks an option's values, and sets `multiplies` if they are part of a problem.
    enum status (*check_option)(void *context, const char *where, const char *driver, const char *name,
                                const struct strings *values, bool *multiplies);
    void *context;

    struct strings files; // every batch file read
    size_t problem_count;

    struct batch_descriptor *descriptors;
    size_t descriptor_count;
    regex_t **patterns;
    size_t pattern_count;
    void **allocations;
    size_t allocation_count;
};

// One combination of a descriptor and option values. It points into the batch.
struct batch_problem {
    const struct batch_descriptor *descriptor;
    size_t option_count;
    const char *names[BATCH_MAX_OPTIONS], *values[BATCH_MAX_OPTIONS];
};

// Set `check_option` and `context`, and zero the rest. Call batch_free() whatever the result.
enum status batch_read(struct batch *batch, const struct strings *arguments);
// Problems are never stored: each is worked out from its number, which must be below `problem_count`.
struct batch_problem batch_problem(const struct batch *batch, size_t index);
// Whether --match lets the problem through.
bool batch_matches(const struct batch *batch, size_t index);
void batch_free(struct batch *batch);

// Whether the word is --conv, --deconv, --binary or --reorder.
bool batch_is_driver(const char *word);

#endif
