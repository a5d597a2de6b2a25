// The kernels of two folders, paired by their paths. Any file may be missing: git difftool gives only changed ones.
#ifndef KERNMINT_REVIEW_PAIRS_H
#define KERNMINT_REVIEW_PAIRS_H

#include <jansson.h>

#include "generator/base.h"
#include "generator/diff.h"

enum part { SOURCE, MANIFEST, C_HEADER, CXX_HEADER, PARTS };

extern const char *const part_extensions[PARTS];

struct pair {
    const char *stem;          // FOLDER/NAME.TARGET, from the two folders
    char *texts[SIDES][PARTS]; // nullptr where there is no such file
    json_t *manifests[SIDES];  // nullptr unless the manifests differ
};

// The sorted stems of all files in and below the folders that could be a kernel's.
enum status find_stems(char *const folders[SIDES], struct strings *stems);

// Leaves the pair empty if its files are no kernel's. Call pair_free() whatever the result.
enum status pair_read(char *const folders[SIDES], const char *stem, struct pair *pair);
void pair_free(struct pair *pair);

bool pair_has_side(const struct pair *pair, enum side side);
bool pair_differs_in(const struct pair *pair, enum part part);

// How much of the stem's last part is the kernel's name.
size_t name_length(const char *stem);

#endif
