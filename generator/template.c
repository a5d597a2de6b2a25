#include "generator/template.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "generator/base.h"

static void write_quoted(FILE *lua, const char *begin, const char *end) {
    fputs(", \"", lua);
    for (; begin < end; begin++) {
        if (*begin == '"' || *begin == '\\')
            fputc('\\', lua);
        fputc(*begin, lua);
    }
    fputc('"', lua);
}

// The brace that closes the expression starting at `at`, or nullptr.
static const char *end_of_expression(const char *at, const char *end) {
    char quote = 0;
    for (size_t depth = 0; at < end; at++) {
        if (quote && *at == '\\')
            at++;
        else if (quote && *at == quote)
            quote = 0;
        else if (quote)
            continue;
        else if (*at == '"' || *at == '\'')
            quote = *at;
        else if (*at == '{')
            depth++;
        else if (*at == '}' && depth-- == 0)
            return at;
    }
    return nullptr;
}

// Returns the line's mistake, or nullptr.
static const char *translate_text(FILE *lua, const char *at, const char *end, size_t line) {
    fprintf(lua, "__put(%zu", line);
    for (const char *open; (open = memmem(at, (size_t)(end - at), "${", 2));) {
        const char *expression = open + 2, *close = end_of_expression(expression, end);
        if (!close)
            return "'${' has no closing '}' on its line";
        if (expression + strspn(expression, " \t") == close)
            return "'${}' is empty";
        write_quoted(lua, at, open);
        write_quoted(lua, expression, close);
        fprintf(lua, ", (%.*s)", (int)(close - expression), expression);
        at = close + 1;
    }
    write_quoted(lua, at, end);
    fputs(");", lua);
    return nullptr;
}

static const char *translate_line(FILE *lua, const char *begin, const char *end, size_t line) {
    const char *first = begin + strspn(begin, " \t");
    if (first[0] != '$' || first[1] == '{')
        return translate_text(lua, begin, end, line);
    if (first + 1 < end && first[1] != ' ' && first[1] != '\t')
        return "a control line needs a space after its '$'";
    fwrite(first + 1, 1, (size_t)(end - first - 1), lua);
    return nullptr;
}

char *template_to_lua(const char *text, size_t *line, const char **error) {
    char *result = nullptr;
    size_t size = 0;
    FILE *lua = must(open_memstream(&result, &size));
    fputs("local _ENV, __put = ...; ", lua);
    *error = nullptr;
    for (*line = 0; *text && !*error;) {
        const char *end = strchrnul(text, '\n');
        if (++*line > 1)
            fputc('\n', lua);
        *error = translate_line(lua, text, end, *line);
        text = end + (*end != 0);
    }
    if (!*error)
        return text_of_stream(lua, &result);
    free(text_of_stream(lua, &result));
    return nullptr;
}
