#include "cli/spelling.h"

#include <string.h>

#include "generator/base.h"

void print_argument(FILE *stream, const char *option, const char *text) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./";
    const char *quote = text[strspn(text, plain)] ? "'" : "";
    fprintf(stream, "%s %s", option, quote);
    for (; *text; text++)
        *text == '\'' ? fputs("'\\''", stream) : fputc(*text, stream);
    fputs(quote, stream);
}

char *spell_sizes(const int64_t *sizes, int count) {
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = must(open_memstream(&text, &size));
    for (int i = 0; i < count; i++)
        fprintf(stream, "%s%lld", i ? "x" : "", (long long)sizes[i]);
    return text_of_stream(stream, &text);
}
