// Holding outputs against what a reference expects, and saying what is wrong.
#ifndef KERNMINT_VALIDATE_COMPARE_H
#define KERNMINT_VALIDATE_COMPARE_H

#include "runtime/reference.h"

struct km_mismatch {
    int64_t index;
    double got, low, high, distance;
};

// What has been seen of one output. All zeros is nothing yet.
struct km_tally {
    alignas(64) int64_t seen;
    int64_t reached;
    int64_t telling; // reached, and expected to be neither zero, saturated nor non-finite
    int64_t normal;
    double squared_deviations; // of the `normal` elements, in units of the largest RMS error allowed

    int64_t wrong;
    struct km_mismatch first, worst;
    int64_t least[KM_MAX_RANK], most[KM_MAX_RANK]; // of the wrong elements' coordinates
    int64_t period[KM_MAX_RANK];                   // the greatest common divisor of their differences
};

// Alters the row.
void km_tally_row(struct km_tally *tally, const struct km_tensor *output, int64_t first, struct km_row *row);
void km_tally_merge(struct km_tally *tally, const struct km_tally *other, int rank);

// True if the output is right. `dim_names` are singular nouns.
bool km_tally_judge(const struct km_tally *tally, const struct km_buffer *buffer, const char *const *dim_names,
                    struct km_error *error);

#endif
