#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "generator/base.h"
#include "generator/emitter.h"
#include "generator/lexer.h"
#include "generator/prune.h"

// The tokens outside comments, without white space.
static char *code_of(const char *text) {
    char *code = must(calloc(strlen(text) + 1, 1)), *end = code;
    struct code_line line = {};
    while (lex_line(&text, &line))
        for (const struct token *token = line.tokens; token < line.tokens + line.count; token++)
            for (const char *c = token->begin; token->kind != TOKEN_COMMENT && c < token->end; c++)
                if ((unsigned char)*c > ' ')
                    *end++ = *c;
    free(line.tokens);
    return code;
}

// Pruning must finish in one pass, and formatting must keep the code.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = must(strndup((const char *)data, size));
    emitted_origin(text, size % 8);
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' && *c != '\n')
            *c = ' ';
    char *pruned = prune_unused(text), *pruned_again = prune_unused(pruned);
    char *formatted = emit(text), *before = code_of(text), *after = code_of(formatted);
    if (strcmp(pruned, pruned_again) != 0 || strcmp(before, after) != 0)
        abort();
    char *all[] = {text, pruned, pruned_again, formatted, before, after};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        free(all[i]);
    return 0;
}
