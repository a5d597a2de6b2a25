// The template folders: those given with -I, then the built-in one. Lua reads nothing outside them.
#ifndef KERNMINT_ROOTS_H
#define KERNMINT_ROOTS_H

#include "generator/base.h"

enum status roots_find(const struct strings *include_dirs, struct strings *roots);

// The path of `relative` in one root, which the caller frees. nullptr if nothing is there, or if `..` or a link leads
// out of the root.
char *root_path(const char *root, const char *relative);

#endif
