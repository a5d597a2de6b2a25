// Which .npy file each of a kernel's buffers is read from and written to, by --in and --out.
#ifndef KERNMINT_CLI_TENSOR_FILES_H
#define KERNMINT_CLI_TENSOR_FILES_H

#include "cli/options.h"
#include "runtime/core/manifest.h"

// One of each per buffer; nullptr where it has none.
struct tensor_files {
    char **inputs, **outputs;
    size_t count;
};

// Checks all but the inputs' values, and makes the outputs' folders. Call tensor_files_free() whatever the result.
enum status tensor_files_find(const struct options *options, const struct km_manifest *manifest,
                              struct tensor_files *files);
void tensor_files_free(struct tensor_files *files);

// As a km_job takes them. The caller frees the result.
char *tensor_files_pack(const struct tensor_files *files, size_t *size);

#endif
