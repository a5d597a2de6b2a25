#include "generator/roots.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "generator/files.h"

// Where the built-in templates may be: beside an installed program; in a tree that was moved with its build folder, or
// into which the program was copied; in the tree that built it.
static const char *const places[] = {"../share/kernmint/templates", TEMPLATES_FROM_BUILD, "../templates",
                                     TEMPLATES_IN_SOURCE};

static char *built_in_root() {
    char *program = realpath("/proc/self/exe", nullptr), *folder = path_folder(program ? program : "."),
         *root = nullptr;
    for (size_t i = 0; !root && i < sizeof places / sizeof *places; i++) {
        char *place = path_join(*places[i] == '/' ? "" : folder, places[i]);
        char *entry = path_join(place, "front/main.lua");
        if (access(entry, R_OK) == 0)
            root = realpath(place, nullptr);
        free(entry);
        free(place);
    }
    if (!root)
        complain(STATUS_UNAVAILABLE, "kernmint: the templates are in neither %s/%s nor %s/%s", folder, places[0],
                 folder, places[1]);
    free(folder);
    free(program);
    return root;
}

enum status roots_find(const struct strings *include_dirs, struct strings *roots) {
    for (size_t i = 0; i < include_dirs->count; i++) {
        if (!is_folder(include_dirs->items[i]))
            return complain(STATUS_BAD_INPUT, "kernmint: -I %s: no such folder", include_dirs->items[i]);
        strings_add(roots, include_dirs->items[i]);
    }
    char *root = built_in_root();
    if (!root)
        return STATUS_UNAVAILABLE;
    strings_add(roots, root);
    free(root);
    return STATUS_OK;
}

char *root_path(const char *root, const char *relative) {
    char *path = path_join(root, relative);
    char *real_path = access(path, F_OK) == 0 ? realpath(path, nullptr) : nullptr;
    char *real_root = real_path ? realpath(root, nullptr) : nullptr;
    const bool inside = real_root && starts_with(real_path, real_root) && strchr("/", real_path[strlen(real_root)]);
    free(real_root);
    free(real_path);
    if (inside)
        return path;
    free(path);
    return nullptr;
}
