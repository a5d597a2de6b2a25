#include "generator/base.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum status complain(enum status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return status;
}

void *must(void *allocation) {
    if (!allocation)
        exit(complain(STATUS_UNAVAILABLE, "kernmint: out of memory"));
    return allocation;
}

char *string_format(const char *format, ...) {
    char *text = nullptr;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must(length < 0 ? nullptr : text);
}

char *text_of_stream(FILE *stream, char **text) {
    const bool failed = ferror(stream);
    return must(fclose(stream) != 0 || failed ? nullptr : *text);
}

void *array_grow(void *items, size_t count, size_t item_size) {
    const bool full = (count & (count - 1)) == 0; // capacities are powers of two
    return full ? must(reallocarray(items, count ? 2 * count : 1, item_size)) : items;
}

bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix) {
    const size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

size_t text_hash(const char *text, size_t length) {
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * 16777619U;
    return hash;
}

const char *text_from_line(const char *text, size_t line) {
    for (size_t i = 1; text && i < line; i++)
        text = (text = strchr(text, '\n')) ? text + 1 : nullptr;
    return line ? text : nullptr;
}

void strings_add(struct strings *list, const char *text) {
    list->items = array_grow(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = must(strdup(text));
}

void strings_add_new(struct strings *list, const char *text) {
    if (!strings_contain(list, text))
        strings_add(list, text);
}

void strings_split(struct strings *list, const char *text, const char *separators) {
    char *copy = must(strdup(text ? text : "")), *rest = nullptr;
    for (const char *part = strtok_r(copy, separators, &rest); part; part = strtok_r(nullptr, separators, &rest))
        strings_add(list, part);
    free(copy);
}

bool strings_contain(const struct strings *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void strings_sort(struct strings *list) {
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_strings);
}

void strings_free(struct strings *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct strings){};
}
