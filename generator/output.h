// Changes the output folder all at once or not at all, and touches only files that kernmint generated.
#ifndef KERNMINT_OUTPUT_H
#define KERNMINT_OUTPUT_H

#include <stdio.h>

#include "generator/base.h"

// Set `folder`, and zero the rest.
struct output {
    const char *folder;
    struct strings paths; // of the files added
    FILE *spool;          // their texts, in a file without a name, so that a killed run leaves nothing behind
    char *depfile, *depfile_text;
};

enum status output_add(struct output *output, const char *file_name, const char *text);
// `target` is nullptr for a rule that makes the outputs.
enum status output_add_depfile(struct output *output, const char *path, const char *target,
                               const struct strings *files_read);

// Whether the folder has this file with this text already.
bool output_is_current(const struct output *output, const char *file_name, const char *text);

// Writes the files that differ. With `prune`, deletes the other files that kernmint generated in the folder.
enum status output_commit(struct output *output, bool prune);
// Changes nothing. Prints a unified diff of what output_commit() would do, and returns STATUS_FAILED if there is any.
enum status output_check(struct output *output, bool prune, FILE *report);

void output_free(struct output *output);

#endif
