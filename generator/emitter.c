#include "generator/emitter.h"

#include <stdlib.h>
#include <string.h>

#include "generator/base.h"
#include "generator/wrap.h"

struct block {
    size_t indent; // of its statements
    size_t closer; // the indent of its closing brace
    size_t parens; // open brackets within it
    bool is_list;  // an enum or an initialiser, whose items end with commas
};

struct emitter {
    struct page page;
    struct block block, *outer;
    size_t depth;
    size_t hanging;     // `if (...)` and `for (...)` lines that still wait for their statement
    bool unfinished;    // the last line ended inside a statement
    bool is_control;    // this statement starts with if, else, for or while
    bool list_follows;  // the next brace opens a list
    bool blank_waiting; // written only if something other than `}` follows
    bool at_opening;    // nothing has been written since the top or a `{`
};

// Removes trace marks, other control bytes and trailing blanks.
static char *without_marks(const char *text) {
    char *result = must(calloc(strlen(text) + 1, 1)), *to = result;
    for (;; text++) {
        if (*text == MARK_BEGIN)
            text += strspn(text + 1, "0123456789");
        else if (*text == '\t')
            *to++ = ' ';
        else if ((unsigned char)*text >= ' ')
            *to++ = *text;
        else if (*text == '\n' || !*text) {
            while (to > result && to[-1] == ' ')
                to--;
            *to++ = *text;
            if (!*text)
                return result;
        }
    }
}

static size_t statement_indent(const struct emitter *emitter) {
    return emitter->block.indent + emitter->hanging * INDENT;
}

static size_t indent_of(const struct emitter *emitter, const struct code_line *line) {
    const struct token *first = line->count ? line->tokens : nullptr;
    if (first && token_among(first, "}"))
        return emitter->block.closer;
    if (first && token_among(first, "{") && !emitter->block.parens)
        return statement_indent(emitter) - (emitter->hanging ? INDENT : 0);
    if (!emitter->unfinished || (first && token_among(first, ")") && emitter->block.parens == 1))
        return statement_indent(emitter);
    return statement_indent(emitter) + (emitter->block.parens ? 2 * INDENT : INDENT);
}

static void follow_brackets(struct emitter *emitter, const struct code_line *line, size_t indent) {
    size_t opener = emitter->unfinished && !token_among(line->tokens, "{}") ? statement_indent(emitter) : indent;
    for (const struct token *token = line->tokens; token < line->tokens + line->count; token++) {
        if (token_among(token, "([")) {
            emitter->block.parens++;
        } else if (token_among(token, ")]") && emitter->block.parens) {
            emitter->block.parens--;
        } else if (token_among(token, "{")) {
            emitter->outer = array_grow(emitter->outer, emitter->depth, sizeof *emitter->outer);
            emitter->outer[emitter->depth++] = emitter->block;
            const bool is_list = emitter->list_follows || emitter->block.is_list;
            emitter->block = (struct block){.indent = opener + INDENT, .closer = opener, .is_list = is_list};
        } else if (token_among(token, "}") && emitter->depth) {
            opener = emitter->block.closer;
            emitter->block = emitter->outer[--emitter->depth];
        }
        emitter->list_follows =
            token_among(token, "=") || token_is(token, "enum") || (emitter->list_follows && token->kind == TOKEN_WORD);
    }
}

// Works out whether the next line starts a statement, hangs under this one, or continues it.
static void follow_statement(struct emitter *emitter, const struct code_line *line) {
    const struct token *first = line->tokens, *last = &line->tokens[line->count - 1];
    while (last > first && last->kind == TOKEN_COMMENT)
        last--;
    if (last->kind == TOKEN_COMMENT)
        return;
    if (!emitter->unfinished)
        emitter->is_control = token_is(first, "if") || token_is(first, "else") || token_is(first, "for") ||
                              token_is(first, "while") || token_among(first, "}");
    emitter->unfinished = emitter->block.parens > 0;
    if (emitter->unfinished)
        return;
    const bool is_label = token_is(first, "case") || token_is(first, "default");
    const bool is_heading = token_among(last, ")") && (!emitter->depth || token_is(first, "__attribute__"));
    if (token_among(last, emitter->block.is_list ? ",;{}" : ";{}") || is_label)
        emitter->hanging = 0;
    else if (emitter->is_control && (token_among(last, ")") || token_is(last, "else")))
        emitter->hanging++;
    else
        emitter->unfinished = !is_heading;
}

static void write_tokens(struct page *page, const struct code_line *line, size_t indent) {
    const bool has_comment = line->comment.kind == TOKEN_COMMENT;
    const char *begin = line->count ? line->tokens->begin : line->comment.begin;
    const char *end = has_comment ? line->comment.end : line->tokens[line->count - 1].end;
    const size_t length = (size_t)(end - begin);
    if (indent + length <= LINE_WIDTH || *begin == '#' || memchr(begin, '\n', length)) {
        write_line(page, begin, end, indent);
        return;
    }
    if (has_comment)
        wrap_comment(page, &line->comment, indent);
    if (line->count)
        wrap_code(page, line->tokens, line->count, indent);
}

static void emit_line(struct emitter *emitter, const struct code_line *line) {
    if (!line->count && line->comment.kind != TOKEN_COMMENT) {
        emitter->blank_waiting = !emitter->at_opening;
        return;
    }
    if (emitter->blank_waiting && !(line->count && token_among(line->tokens, "}")))
        write_line(&emitter->page, line->begin, line->begin, 0);
    emitter->blank_waiting = false;
    emitter->at_opening = line->count && token_among(&line->tokens[line->count - 1], "{");

    const size_t indent = indent_of(emitter, line);
    write_tokens(&emitter->page, line, indent);
    if (line->count && !token_among(line->tokens, "#")) {
        follow_brackets(emitter, line, indent);
        follow_statement(emitter, line);
    }
}

// Formats `text` until `*line_number` lines are written, and changes that to the number of the last line read.
static char *emit_until(const char *text, size_t *line_number) {
    char *plain = without_marks(text), *result = nullptr;
    size_t size = 0, lines_read = 0;
    struct emitter emitter = {.page.stream = must(open_memstream(&result, &size)), .at_opening = true};
    struct code_line line = {};
    for (const char *cursor = plain; emitter.page.lines < *line_number && lex_line(&cursor, &line);) {
        emit_line(&emitter, &line);
        for (const char *at = line.begin; at < line.end; at = strchrnul(at, '\n') + 1)
            lines_read++;
    }
    *line_number = emitter.page.lines < *line_number ? 0 : lines_read;
    free(emitter.outer);
    free(line.tokens);
    free(plain);
    return text_of_stream(emitter.page.stream, &result);
}

char *emit(const char *text) {
    size_t all_lines = (size_t)-1;
    return emit_until(text, &all_lines);
}

unsigned long emitted_origin(const char *text, size_t line) {
    free(emit_until(text, &line));
    if (!line)
        return 0;
    text = text_from_line(text, line);
    // Inner templates finish first, so the first mark is the innermost.
    const char *mark = memchr(text, MARK_BEGIN, strcspn(text, "\n"));
    return mark ? strtoul(mark + 1, nullptr, 10) : 0;
}
