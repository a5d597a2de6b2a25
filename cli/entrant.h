// One of the kernels that `tune` was given: its contest, and what is reported of it.
#ifndef KERNMINT_CLI_ENTRANT_H
#define KERNMINT_CLI_ENTRANT_H

#include "cli/contest.h"
#include "cli/testbed.h"

struct entrant {
    struct result result; // of its default kernel; done once it is skipped, or saved for good
    struct contest contest;
    size_t failures;
    bool is_resting; // saved unfinished, and waiting for time that others leave over

    // For keeping to the budget, in seconds:
    double started, share_end;
    double opening, searching; // spent on the first trial, and on those of the search
};

// Takes the next kernel of the inputs, and its entry in the tuning file. As candidates_next(), but call entrant_free()
// whatever the result.
bool entrant_open(struct entrant *entrant, struct testbed *testbed, const struct tuning *tuning, enum status *status);
void entrant_free(struct entrant *entrant);

void entrant_report(struct entrant *entrant, struct testbed *testbed);

#endif
