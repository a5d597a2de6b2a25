// Reading files and folders. On failure these leave the cause in errno.
#ifndef KERNMINT_FILES_H
#define KERNMINT_FILES_H

#include "generator/base.h"

// Starts the name of a file that is still being written. The writer's process ID follows.
#define STAGED ".kernmint-staged-"

// The bytes of a file and a terminating zero, which the caller frees; nullptr on failure or past `limit` bytes.
char *file_read(const char *path, size_t limit, size_t *size);

// As file_read(), for text that people write: without a UTF-8 byte order mark, and with "\n" for every line end.
// On failure `cause` says why.
char *file_read_text(const char *path, const char **cause);

// Gives a file, or what it links to, this text: all of it or none.
bool file_replace(const char *path, const char *text);

// Adds the names in a folder, except hidden ones, and sorts the list.
bool folder_list(const char *path, struct strings *names);

// Creates a folder and those above it, where missing.
bool folder_create(const char *path);

// Returns a descriptor that holds the folder's lock (LOCK_SH or LOCK_EX) until it is closed, or -1.
int folder_lock(const char *path, int mode);

bool is_folder(const char *path);

// The caller frees these.
char *path_join(const char *folder, const char *name);
char *path_folder(const char *path);

// A file that is not there yet is known by its folder and its name. Terminals and /dev/null are never the same.
bool is_same_file(const char *a, const char *b);

#endif
