#include "generator/embed.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "generator/stamp.h"

// Microsoft's compiler refuses a single literal of more than 16 KiB.
enum { LONGEST_LITERAL = 16000 };

char *make_identifier(char *name) {
    for (char *c = name; *c; c++)
        *c = (char)(isalnum((unsigned char)*c) ? *c : '_');
    return name;
}

char *embed_prefix(const struct generated_kernel *kernel) {
    return make_identifier(string_format("%s_%s", kernel->name, kernel->target));
}

static void write_declaration(FILE *stream, const struct generated_kernel *kernel) {
    char *prefix = embed_prefix(kernel);
    fprintf(stream, "static const char %s_source[] =", prefix);
    free(prefix);
}

static char *finish(FILE *stream, char **text, const struct generated_kernel *kernel, const char *extension) {
    char *header = stamped(kernel->name, kernel->target, extension, text_of_stream(stream, text));
    free(*text);
    return header;
}

char *embed_c(const struct generated_kernel *kernel, const char *appendix) {
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = must(open_memstream(&text, &size));
    fputs("#pragma once\n\n#ifdef __GNUC__\n__extension__ // the string may be longer than ISO C promises\n#endif\n",
          stream);
    write_declaration(stream, kernel);
    fputs("\n    \"", stream);
    for (const char *c = kernel->source; *c; c++) {
        if (*c == '\n')
            fputs(c[1] ? "\\n\"\n    \"" : "\\n", stream);
        else if (*c == '"' || *c == '\\' || (*c == '?' && c[-1] == '?')) // `??` could start a trigraph
            fprintf(stream, "\\%c", *c);
        else
            fprintf(stream, isprint((unsigned char)*c) ? "%c" : "\\%03o", (unsigned char)*c);
    }
    fprintf(stream, "\";\n\n%s", appendix);
    return finish(stream, &text, kernel, "h");
}

char *embed_cxx(const struct generated_kernel *kernel, const char *cxx_namespace) {
    char *text = nullptr;
    size_t size = 0, depth = 0;
    FILE *stream = must(open_memstream(&text, &size));
    fputs("#pragma once\n\n", stream);
    for (const char *name = cxx_namespace; *name; depth++) { // one at a time, since `a::b` needs C++17
        const size_t length = strcspn(name, ":");
        fprintf(stream, "namespace %.*s {\n", (int)length, name);
        name += length + strspn(name + length, ":");
    }
    write_declaration(stream, kernel);
    fputs(" R\"==(", stream);
    const char *literal = kernel->source;
    for (const char *c = kernel->source; *c; c++) {
        fputc(*c, stream);
        if (starts_with(c, ")==\"") || (*c == '\n' && c + strcspn(c + 1, "\n") - literal > LONGEST_LITERAL)) {
            fputs(")==\" R\"==(", stream);
            literal = c;
        }
    }
    fputs(")==\";\n", stream);
    while (depth--)
        fputs("}\n", stream);
    return finish(stream, &text, kernel, "hpp");
}

bool is_namespace(const char *text) {
    for (;; text += 2) {
        if (!isalpha((unsigned char)*text) && *text != '_')
            return false;
        while (isalnum((unsigned char)*text) || *text == '_')
            text++;
        if (!starts_with(text, "::"))
            return !*text;
    }
}
