// The results of `bench`, kept for its means and its page.
#ifndef KERNMINT_CLI_TIMINGS_H
#define KERNMINT_CLI_TIMINGS_H

#include "cli/results.h"
#include "cli/rivals.h"

// A row's figures. Each rival's time follows, then the speed-up over it.
enum { TIME, GFLOPS, GBPS, FIRST_RIVAL };

static constexpr double NOISE = 0.03; // a smaller difference is not shown as faster or slower

struct timing {
    char *name, *problem, *target, *variant, *reason;
    enum verdict verdict;
    double *figures; // 0 where there is none
};

struct timings {
    struct rivals rivals;
    struct strings devices;
    struct timing *rows;
    size_t count;
};

static inline size_t rival_time_column(size_t rival) {
    return FIRST_RIVAL + 2 * rival;
}

static inline size_t speed_up_column(size_t rival) {
    return rival_time_column(rival) + 1;
}

const struct timing *timings_add(struct timings *timings, const struct result *result);
// How many rows have a figure in this column.
size_t timings_count(const struct timings *timings, size_t column);
// The geometric mean of each column's figures, which the caller frees.
double *timings_means(const struct timings *timings);
void timings_free(struct timings *timings);

// One self-contained HTML page, which the caller frees.
char *timings_page(const struct timings *timings);

#endif
