// Which choices to time for one kernel: every variant, then a climb from the fastest choice of each that is close.
#ifndef KERNMINT_CLI_SEARCH_H
#define KERNMINT_CLI_SEARCH_H

#include "generator/generator.h"

struct timing {
    char *choice, *identity;
    double microseconds; // INFINITY if it failed
    bool is_dismissed;   // it was the fastest, but lost its rematch or its proof
};

struct queue {
    struct strings choices;
    size_t next;
};

struct climb {
    char *variant;
    double microseconds; // of the choice whose neighbours these are
    struct queue neighbours;
};

// Set `generator` and `kernel`, zero the rest, and add to `starts`, `seen` and `tried_before` as needed.
struct search {
    struct generator *generator;
    const struct generated_kernel *kernel;
    struct queue starts;
    struct strings seen, tried_before; // identities: given out by this search, and losers of an earlier one
    struct strings faulty;             // choices whose templates raise an error
    struct timing *timings;
    struct climb *climbs;
    size_t timing_count, climb_count;
};

// The next choice and its kernel, which the caller frees; nullptr if there is none until more times are recorded.
char *search_next(struct search *search, struct chosen_kernel *chosen);
void search_record(struct search *search, const char *choice, const char *identity, double microseconds);

// Needs a timing. The pointer holds until the next is recorded.
struct timing *search_best(const struct search *search);

// The identities of all but the best, sorted and between spaces. The caller frees it.
char *search_losers(const struct search *search);
void search_free(struct search *search);

#endif
