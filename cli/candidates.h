// The kernels that a command's inputs name, generated or read from disk, one after another.
#ifndef KERNMINT_CLI_CANDIDATES_H
#define KERNMINT_CLI_CANDIDATES_H

#include "cli/options.h"
#include "runtime/core/manifest.h"

struct candidate {
    struct generated_kernel kernel;
    const char *path;            // of its manifest; nullptr if it was generated
    struct km_manifest manifest; // all zeros if the kernel was skipped
};

struct candidates {
    const struct options *options;
    struct generator_options generator_options;
    struct generator *generator;
    size_t next_manifest;
    bool needs_references;
    struct strings passed_over; // the names that --kernel has left out
    bool has_named;
};

// Checks every input. `target` is for specs and benchdnn arguments. Call candidates_close() whatever the result.
enum status candidates_open(const struct options *options, const char *target, bool needs_references,
                            struct candidates *candidates);
void candidates_close(struct candidates *candidates);

// Returns false at the end (STATUS_OK) or after an error (any other status).
bool candidates_next(struct candidates *candidates, struct candidate *candidate, enum status *status);
void candidate_free(struct candidate *candidate);

// "templates/FILE:LINE" for a line (from 1) of a candidate's source, or nullptr. The caller frees it.
char *candidates_locate(const struct candidates *candidates, const struct candidate *candidate, size_t line);

#endif
