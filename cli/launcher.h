// The header of `--embed c`: a kernel's source, runtime/core/launcher.h, and functions that join the two.
#ifndef KERNMINT_CLI_LAUNCHER_H
#define KERNMINT_CLI_LAUNCHER_H

#include "generator/generator.h"

// The caller frees it. nullptr after an error.
char *launcher_header(const struct generated_kernel *kernel);

#endif
