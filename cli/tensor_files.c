#include "cli/tensor_files.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/spelling.h"
#include "generator/files.h"
#include "runtime/npy.h"

// The inputs or the outputs.
struct side {
    const struct km_manifest *manifest;
    bool is_output;
    char **paths;
};

static bool has(const struct side *side, size_t index) {
    return (side->is_output ? km_is_written : km_is_read)(&side->manifest->buffers[index]);
}

// Ends a message with what the side's buffers must be.
static enum status list_buffers(const struct side *side) {
    for (size_t i = 0; i < side->manifest->buffer_count; i++) {
        const struct km_buffer *buffer = &side->manifest->buffers[i];
        char *dims = spell_sizes(buffer->shape.dims, buffer->shape.rank);
        if (has(side, i))
            fprintf(stderr, "    --%s %s=FILE.npy  (%s, %s)\n", side->is_output ? "out" : "in", buffer->name,
                    km_types[buffer->type].name, dims);
        free(dims);
    }
    return STATUS_BAD_INPUT;
}

static enum status assign(const struct side *side, const char *name, const char *path) {
    const struct km_buffer *buffer = km_manifest_buffer(side->manifest, name);
    const size_t index = buffer ? (size_t)(buffer - side->manifest->buffers) : 0;
    if (!buffer || !has(side, index)) {
        complain(STATUS_BAD_INPUT, "kernmint: %s has no %s named '%s'. It takes:", side->manifest->name,
                 side->is_output ? "output" : "input", name);
        return list_buffers(side);
    }
    if (!*path)
        return complain(STATUS_BAD_INPUT, "kernmint: %s= needs a file name", name);
    if (side->paths[index])
        return complain(STATUS_BAD_INPUT, "kernmint: %s is given twice: %s and %s", name, side->paths[index], path);
    side->paths[index] = must(strdup(path));
    return STATUS_OK;
}

// The name of the side's only buffer, or nullptr.
static const char *only_buffer(const struct side *side) {
    const char *name = nullptr;
    size_t count = 0;
    for (size_t i = 0; i < side->manifest->buffer_count; i++) {
        name = has(side, i) ? side->manifest->buffers[i].name : name;
        count += has(side, i);
    }
    return count == 1 ? name : nullptr;
}

// Takes BUFFER=FILE, or a file that is the only buffer's or is named after one. Anything else is a folder.
static enum status take(const struct side *side, const char *given, const char **folder) {
    if (ends_with(given, ".npz") && !is_folder(given))
        return complain(STATUS_BAD_INPUT, "kernmint: %s: run takes one .npy file for each tensor, not .npz", given);
    const size_t name_length = strcspn(given, "=/");
    const bool is_named = given[name_length] == '=' && !is_folder(given);
    if (!is_named && (!ends_with(given, ".npy") || is_folder(given))) {
        if (*folder)
            return complain(STATUS_BAD_INPUT, "kernmint: give one folder, not both %s and %s", *folder, given);
        *folder = given;
        return side->is_output || is_folder(given)
                   ? STATUS_OK
                   : complain(STATUS_BAD_INPUT, "kernmint: --in %s: that is no folder, nor BUFFER=FILE", given);
    }
    const char *base = strrchr(given, '/') ? strrchr(given, '/') + 1 : given;
    char *name = must(is_named            ? strndup(given, name_length)
                      : only_buffer(side) ? strdup(only_buffer(side))
                                          : strndup(base, strlen(base) - strlen(".npy")));
    const enum status status = assign(side, name, is_named ? given + name_length + 1 : given);
    free(name);
    return status;
}

// `verify --keep` saves what a kernel both reads and writes as BUFFER.before.npy, beside the result.
static char *path_in_folder(const struct side *side, const char *folder, const struct km_buffer *buffer) {
    char *stem = path_join(folder, buffer->name), *before = string_format("%s.before.npy", stem);
    const bool has_before = !side->is_output && buffer->role == KM_INOUT && access(before, F_OK) == 0;
    char *path = string_format("%s%s.npy", stem, has_before ? ".before" : "");
    free(before);
    free(stem);
    return path;
}

static enum status find_side(const struct side *side, const struct strings *given) {
    const char *folder = nullptr;
    enum status status = STATUS_OK;
    for (size_t i = 0; !status && i < given->count; i++)
        status = take(side, given->items[i], &folder);
    for (size_t i = 0; !status && i < side->manifest->buffer_count; i++) {
        const struct km_buffer *buffer = &side->manifest->buffers[i];
        if (!has(side, i) || side->paths[i] || (side->is_output && given->count && !folder))
            continue;
        if (!folder) {
            complain(STATUS_BAD_INPUT, "kernmint: %s needs a file for %s. It takes a folder, or:", side->manifest->name,
                     buffer->name);
            return list_buffers(side);
        }
        side->paths[i] = path_in_folder(side, folder, buffer);
    }
    return status;
}

static enum status prepare_output(const struct km_manifest *manifest, const struct tensor_files *files, size_t index) {
    const char *path = files->outputs[index];
    char *folder = path_folder(path);
    const bool has_folder = folder_create(folder);
    free(folder);
    if (!has_folder)
        return complain(STATUS_UNAVAILABLE, "kernmint: cannot write %s: %s", path, strerror(errno));
    for (size_t i = 0; i < files->count; i++) {
        const bool is_input = files->inputs[i] && is_same_file(path, files->inputs[i]);
        if (is_input || (i < index && files->outputs[i] && is_same_file(path, files->outputs[i])))
            return complain(STATUS_BAD_INPUT, "kernmint: %s would overwrite the %s %s in %s; give it another file",
                            manifest->buffers[index].name, is_input ? "input" : "output", manifest->buffers[i].name,
                            path);
    }
    return STATUS_OK;
}

enum status tensor_files_find(const struct options *options, const struct km_manifest *manifest,
                              struct tensor_files *files) {
    const size_t count = manifest->buffer_count;
    *files =
        (struct tensor_files){must(calloc(count + 1, sizeof(char *))), must(calloc(count + 1, sizeof(char *))), count};
    enum status status = find_side(&(struct side){manifest, false, files->inputs}, &options->tensors_in);
    status = status ? status : find_side(&(struct side){manifest, true, files->outputs}, &options->tensors_out);
    for (size_t i = 0; !status && i < count; i++) {
        const struct km_buffer *buffer = &manifest->buffers[i];
        struct km_error error;
        if (files->inputs[i] &&
            !km_npy_load(files->inputs[i], &(struct km_tensor){buffer->type, buffer->shape, nullptr}, nullptr, &error))
            status = complain(STATUS_BAD_INPUT, "%s (for %s)", error.message, buffer->name);
    }
    for (size_t i = 0; !status && i < count; i++)
        status = files->outputs[i] ? prepare_output(manifest, files, i) : STATUS_OK;
    return status;
}

void tensor_files_free(struct tensor_files *files) {
    for (size_t i = 0; i < files->count; i++) {
        free(files->inputs[i]);
        free(files->outputs[i]);
    }
    free((void *)files->inputs);
    free((void *)files->outputs);
}

char *tensor_files_pack(const struct tensor_files *files, size_t *size) {
    char *text = nullptr;
    FILE *stream = must(open_memstream(&text, size));
    for (size_t i = 0; i < files->count; i++)
        fprintf(stream, "%s%c%s%c", files->inputs[i] ? files->inputs[i] : "", 0,
                files->outputs[i] ? files->outputs[i] : "", 0);
    return text_of_stream(stream, &text);
}
