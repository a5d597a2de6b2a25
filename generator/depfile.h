// Dependency files, as Make, Ninja and CMake read them.
#ifndef KERNMINT_DEPFILE_H
#define KERNMINT_DEPFILE_H

#include "generator/base.h"

// A rule from `inputs` to `outputs`, and an empty rule for each input so that deleting one stops no build.
// The caller frees it. nullptr, after a message, if a path cannot be written in Make's syntax.
char *depfile_text(const struct strings *outputs, const struct strings *inputs);

// Adds the folders, in and below those of -I, in which a new file would take the place of a template that was read.
void add_override_folders(const struct strings *include_dirs, const struct strings *files_read, struct strings *inputs);

// Whether `text` is empty or came from depfile_text().
bool is_depfile(const char *text);

#endif
