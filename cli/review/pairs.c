#include "cli/review/pairs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/files.h"
#include "generator/stamp.h"

const char *const part_extensions[PARTS] = {".cl", ".json", ".h", ".hpp"};

static void add_stem(const char *relative, struct strings *stems) {
    for (enum part part = 0; part < PARTS; part++) {
        if (ends_with(relative, part_extensions[part])) {
            strings_add(stems, relative);
            *strrchr(stems->items[stems->count - 1], '.') = '\0';
        }
    }
}

// The stems start `skip` characters into the paths.
static enum status add_stems(const char *folder, size_t skip, struct strings *stems) {
    struct strings names = {};
    if (!folder_list(folder, &names))
        return complain(errno == ENOENT || errno == ENOTDIR ? STATUS_BAD_INPUT : STATUS_UNAVAILABLE,
                        "kernmint: cannot read the folder %s: %s", folder, strerror(errno));
    enum status status = STATUS_OK;
    for (size_t i = 0; !status && i < names.count; i++) {
        char *path = path_join(folder, names.items[i]);
        struct stat file;
        if (lstat(path, &file) == 0 && S_ISDIR(file.st_mode))
            status = add_stems(path, skip, stems);
        else if (stat(path, &file) == 0 && S_ISREG(file.st_mode))
            add_stem(path + skip, stems);
        free(path);
    }
    strings_free(&names);
    return status;
}

enum status find_stems(char *const folders[SIDES], struct strings *stems) {
    struct strings all = {};
    enum status status = STATUS_OK;
    for (enum side side = OLD; !status && side < SIDES; side++)
        status = add_stems(folders[side], strlen(folders[side]) + !ends_with(folders[side], "/"), &all);
    strings_sort(&all);
    for (size_t i = 0; i < all.count; i++)
        if (i == 0 || strcmp(all.items[i], all.items[i - 1]) != 0)
            strings_add(stems, all.items[i]);
    strings_free(&all);
    return status;
}

static char *path_of(const char *folder, const char *stem, enum part part) {
    char *name = string_format("%s%s", stem, part_extensions[part]), *path = path_join(folder, name);
    free(name);
    return path;
}

static enum status parse_manifest(const char *folder, enum side side, struct pair *pair) {
    json_error_t error;
    pair->manifests[side] = json_loads(pair->texts[side][MANIFEST], 0, &error);
    if (json_is_object(pair->manifests[side]))
        return STATUS_OK;
    char *path = path_of(folder, pair->stem, MANIFEST);
    complain(STATUS_BAD_INPUT, "%s:%d: %s", path, pair->manifests[side] ? 1 : error.line,
             pair->manifests[side] ? "a manifest must be a JSON object" : error.text);
    free(path);
    return STATUS_BAD_INPUT;
}

// A manifest that was written by hand has no stamp.
static bool is_a_kernels(const char *path, enum part part, const char *text) {
    return has_stamp(basename(path), text) ||
           (part == MANIFEST && strstr(text, "\"launches\"") && strstr(text, "\"buffers\""));
}

enum status pair_read(char *const folders[SIDES], const char *stem, struct pair *pair) {
    *pair = (struct pair){.stem = stem};
    bool is_kernel = false;
    char *fault = nullptr;
    for (enum side side = OLD; side < SIDES; side++) {
        for (enum part part = 0; part < PARTS; part++) {
            const char *cause = nullptr;
            char *path = path_of(folders[side], stem, part);
            char *text = pair->texts[side][part] = access(path, F_OK) == 0 ? file_read_text(path, &cause) : nullptr;
            is_kernel |= text && is_a_kernels(path, part, text);
            if (cause && !fault)
                fault = string_format("%s:1: cannot read this file: %s", path, cause);
            is_kernel |= cause && part <= MANIFEST && strchr(basename(stem), '.'); // going by its name
            free(path);
        }
    }
    enum status status = is_kernel && fault ? complain(STATUS_BAD_INPUT, "%s", fault) : STATUS_OK;
    free(fault);
    if (!is_kernel)
        pair_free(pair);
    for (enum side side = OLD; !status && side < SIDES; side++)
        if (pair->texts[side][MANIFEST] && pair_differs_in(pair, MANIFEST))
            status = parse_manifest(folders[side], side, pair);
    return status;
}

void pair_free(struct pair *pair) {
    for (enum side side = OLD; side < SIDES; side++) {
        for (enum part part = 0; part < PARTS; part++)
            free(pair->texts[side][part]);
        json_decref(pair->manifests[side]);
    }
    *pair = (struct pair){};
}

bool pair_has_side(const struct pair *pair, enum side side) {
    for (enum part part = 0; part < PARTS; part++)
        if (pair->texts[side][part])
            return true;
    return false;
}

bool pair_differs_in(const struct pair *pair, enum part part) {
    const char *old = pair->texts[OLD][part], *new = pair->texts[NEW][part];
    return old && new ? strcmp(old, new) != 0 : old || new;
}

size_t name_length(const char *stem) {
    return strcspn(basename(stem), ".");
}
