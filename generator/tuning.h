// Tuning files: see docs/tuning.md.
#ifndef KERNMINT_TUNING_H
#define KERNMINT_TUNING_H

#include <jansson.h>

#include "generator/base.h"

// The first three name the kernel. `fixed` is "" if nothing is.
struct tuning_entry {
    const char *problem, *target, *fixed;
    const char *choice; // nullptr: the default
    const char *device;
    double microseconds, default_microseconds;
    // Of an unfinished search, else nullptr: its best choice, and the identities of the kernels that lost, between
    // spaces.
    const char *resume_from, *tried;
    size_t line;
};

struct tuning {
    struct tuning_entry *entries; // sorted
    size_t count;
    json_t *texts; // owns the entries' strings
};

// Call tuning_free() whatever the result.
enum status tuning_read(const char *path, struct tuning *tuning);
void tuning_free(struct tuning *tuning);

// Orders two entries by their kernels.
int tuning_compare(const void *left, const void *right);

// The entry for the same kernel as `key`, or nullptr.
const struct tuning_entry *tuning_find(const struct tuning *tuning, const struct tuning_entry *key);

// Adds or replaces one entry (nullptr: none) in the file as it is now, which need not exist. All or nothing.
enum status tuning_save(const char *path, const struct tuning_entry *entry);

#endif
