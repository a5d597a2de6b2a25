// Exit statuses, error reports, allocation and lists of strings, for the generator and the command line.
#ifndef KERNMINT_BASE_H
#define KERNMINT_BASE_H

#include <stddef.h>
#include <stdio.h>

enum status {
    STATUS_OK = 0,
    STATUS_FAILED = 1,      // a wrong result, a kernel that does not build, or stale output
    STATUS_BAD_INPUT = 2,   // or bad usage
    STATUS_UNAVAILABLE = 3, // no usable device, an I/O failure, or everything skipped
};

// The file name in messages about arguments.
#define COMMAND_LINE "<command line>"

// Prints one line on stderr and returns `status`.
[[gnu::format(printf, 2, 3)]] enum status complain(enum status status, const char *format, ...);

// These report a failed allocation and exit with STATUS_UNAVAILABLE.
[[gnu::returns_nonnull]] void *must(void *allocation);
[[gnu::format(printf, 1, 2), gnu::returns_nonnull]] char *string_format(const char *format, ...);
// Closes a stream from open_memstream(text, ...) and returns its text.
[[gnu::returns_nonnull]] char *text_of_stream(FILE *stream, char **text);
// Returns an array with room for one item after the first `count`. Start from nullptr, and grow it only this way.
[[gnu::returns_nonnull]] void *array_grow(void *items, size_t count, size_t item_size);

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
size_t text_hash(const char *text, size_t length); // FNV-1a, for hash tables
// The rest of `text` from a line (from 1) on, or nullptr if there is no such line.
const char *text_from_line(const char *text, size_t line);

// A list that owns its strings. All zeros is the empty list.
struct strings {
    char **items;
    size_t count;
};

void strings_add(struct strings *list, const char *text);
void strings_add_new(struct strings *list, const char *text); // unless it is there already
// Adds the parts of `text` (which may be nullptr) between any of the separators, except empty ones.
void strings_split(struct strings *list, const char *text, const char *separators);
bool strings_contain(const struct strings *list, const char *text);
void strings_sort(struct strings *list);
void strings_free(struct strings *list);

#endif
