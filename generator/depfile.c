#include "generator/depfile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "generator/files.h"
#include "generator/roots.h"

static bool is_writable(const struct strings *paths) {
    for (size_t i = 0; i < paths->count; i++) {
        if (strpbrk(paths->items[i], "\n\r\t;=|\\") || ends_with(paths->items[i], ")")) {
            complain(STATUS_BAD_INPUT, "%s:1: Make has no way to name this path, so it cannot go in a depfile",
                     paths->items[i]);
            return false;
        }
    }
    return true;
}

static void write_paths(FILE *stream, const struct strings *paths, const char *between, const char *escaped) {
    for (size_t i = 0; i < paths->count; i++) {
        fputs(i ? between : "", stream);
        for (const char *c = paths->items[i]; *c; c++) {
            if (*c == '$' || strchr(escaped, *c))
                fputc(*c == '$' ? '$' : '\\', stream);
            fputc(*c, stream);
        }
    }
}

char *depfile_text(const struct strings *outputs, const struct strings *inputs) {
    if (!is_writable(outputs) || !is_writable(inputs))
        return nullptr;
    static const char in_target[] = " #:*?[%", in_prerequisite[] = " #:*?[";
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = must(open_memstream(&text, &size));
    write_paths(stream, outputs, " \\\n ", in_target);
    fputs(": \\\n  ", stream);
    write_paths(stream, inputs, " \\\n  ", in_prerequisite);
    fputs("\n\n", stream);
    write_paths(stream, inputs, ":\n", in_target);
    fputs(":\n", stream);
    return text_of_stream(stream, &text);
}

// The last folder that exists on the way from `root` to `relative`.
static void add_nearest_folder(const char *root, const char *relative, struct strings *inputs) {
    char *path = path_join(root, relative);
    for (char *slash; !is_folder(path) && (slash = strrchr(path, '/'));)
        *slash = '\0';
    strings_add_new(inputs, path);
    free(path);
}

void add_override_folders(const struct strings *include_dirs, const struct strings *files_read,
                          struct strings *inputs) {
    struct strings roots = {};
    roots_find(include_dirs, &roots);
    for (size_t owner = 1; owner < roots.count; owner++) {
        char *prefix = path_join(roots.items[owner], "");
        for (size_t i = 0; i < files_read->count; i++)
            for (size_t earlier = 0; earlier < owner && starts_with(files_read->items[i], prefix); earlier++)
                add_nearest_folder(roots.items[earlier], files_read->items[i] + strlen(prefix), inputs);
        free(prefix);
    }
    strings_free(&roots);
}

bool is_depfile(const char *text) {
    return !*text || strstr(text, "/front/main.lua:\n");
}
