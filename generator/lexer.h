// Splits OpenCL C into tokens, for pruning and formatting.
#ifndef KERNMINT_LEXER_H
#define KERNMINT_LEXER_H

#include <stddef.h>
#include <string.h>

// A traced template line ends with MARK_BEGIN, the digits of its origin, and MARK_END.
enum { MARK_BEGIN = '\x01', MARK_END = '\x02' };

enum token_kind { TOKEN_END, TOKEN_NEWLINE, TOKEN_COMMENT, TOKEN_STRING, TOKEN_WORD, TOKEN_NUMBER, TOKEN_PUNCTUATION };

struct token {
    enum token_kind kind;
    const char *begin, *end;
};

// The tokens of one line, without its line end or final comment.
struct code_line {
    struct token *tokens;
    size_t count, capacity;
    struct token comment;    // TOKEN_END if there is no `//` comment
    const char *begin, *end; // the whole line, with its line end
};

// Reads the line at `*cursor` into `line`, whose tokens the caller frees after the last one. False at the text's end.
bool lex_line(const char **cursor, struct code_line *line);

static inline bool token_is(const struct token *token, const char *text) {
    const size_t length = strlen(text);
    return (size_t)(token->end - token->begin) == length && memcmp(token->begin, text, length) == 0;
}

// Whether the token is a single one of these characters.
static inline bool token_among(const struct token *token, const char *characters) {
    if (token->kind != TOKEN_PUNCTUATION || token->end != token->begin + 1)
        return false;
    while (*characters && *characters != *token->begin)
        characters++;
    return *characters;
}

// Whether tokens[at] is a name of its own, rather than a `.member`.
bool token_is_name(const struct token *tokens, size_t at);

#endif
