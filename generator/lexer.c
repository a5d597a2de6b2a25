#include "generator/lexer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "generator/base.h"

static bool is_word_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static const char *skip_blanks(const char *at) {
    for (;; at++) {
        if (*at == MARK_BEGIN)
            at += strspn(at + 1, "0123456789");
        else if (*at != ' ' && *at != '\t' && *at != MARK_END)
            return at;
    }
}

static const char *end_of_string(const char *at) {
    const char quote = *at++;
    for (; *at && *at != '\n' && *at != quote; at++)
        if (*at == '\\' && at[1] && at[1] != '\n')
            at++;
    return at + (*at == quote);
}

static const char *end_of_number(const char *at) {
    while (is_word_character(*at) || *at == '.' || ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])))
        at++;
    return at;
}

static const char *end_of_punctuation(const char *at) {
    if (at[0] == '-' && at[1] == '>')
        return at + 2;
    const char *end = at + 1 + (at[1] == at[0] && strchr("+-<>&|", at[0]));
    return end + (*end == '=' && strchr("+-*/%<>&|^!=", at[0]));
}

static struct token next_token(const char *at) {
    at = skip_blanks(at);
    if (!*at || *at == '\n')
        return (struct token){*at ? TOKEN_NEWLINE : TOKEN_END, at, at + (*at != 0)};
    if (at[0] == '/' && at[1] == '/')
        return (struct token){TOKEN_COMMENT, at, strchrnul(at, '\n')};
    if (at[0] == '/' && at[1] == '*') {
        const char *close = strstr(at + 2, "*/");
        return (struct token){TOKEN_COMMENT, at, close ? close + 2 : at + strlen(at)};
    }
    if (*at == '"' || *at == '\'')
        return (struct token){TOKEN_STRING, at, end_of_string(at)};
    if (isdigit((unsigned char)*at))
        return (struct token){TOKEN_NUMBER, at, end_of_number(at)};
    if (!is_word_character(*at))
        return (struct token){TOKEN_PUNCTUATION, at, end_of_punctuation(at)};
    const char *end = at;
    while (is_word_character(*end))
        end++;
    return (struct token){TOKEN_WORD, at, end};
}

static void make_room(struct code_line *line) {
    if (line->count < line->capacity)
        return;
    line->capacity = 2 * line->capacity + 64;
    line->tokens = must(reallocarray(line->tokens, line->capacity, sizeof *line->tokens));
}

bool lex_line(const char **cursor, struct code_line *line) {
    line->count = 0;
    make_room(line);
    line->comment = (struct token){TOKEN_END, nullptr, nullptr};
    line->begin = *cursor;
    struct token token = next_token(*cursor);
    for (; token.kind != TOKEN_END && token.kind != TOKEN_NEWLINE; token = next_token(token.end)) {
        if (token.kind == TOKEN_COMMENT && token.begin[1] == '/') {
            line->comment = token;
            continue;
        }
        line->tokens[line->count++] = token;
        make_room(line);
    }
    *cursor = line->end = token.end;
    return line->end != line->begin;
}

bool token_is_name(const struct token *tokens, size_t at) {
    return tokens[at].kind == TOKEN_WORD &&
           !(at > 0 && (token_is(&tokens[at - 1], ".") || token_is(&tokens[at - 1], "->")));
}
