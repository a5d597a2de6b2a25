// Runs a command's kernels on devices, for `verify` and `bench`, and gives the results in input order.
#ifndef KERNMINT_CLI_RESULTS_H
#define KERNMINT_CLI_RESULTS_H

#include "cli/candidates.h"
#include "runtime/job.h"

enum verdict { PASS, FAIL, SKIP, VERDICT_COUNT };

struct result {
    struct candidate candidate;
    const struct km_device *device; // nullptr if none was chosen
    bool emulated;
    char *kept; // the folder that --keep gives it, or nullptr
    struct km_outcome outcome;
    bool is_done;

    enum verdict verdict;
    char *reason; // "" for a pass; a failure's may have several lines
};

void result_free(struct result *result);

struct listener {
    void (*take)(void *context, const struct result *result);
    void *context;
};

// Prints each result if --json is given. Returns the command's exit status.
enum status run_kernels(const struct options *options, bool timed, struct listener listener);

#endif
