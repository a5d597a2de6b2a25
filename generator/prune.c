// One pass from the last line to the first. A dropped line never records its uses, so whatever only it used goes too.
#include "generator/prune.h"

#include <stdlib.h>
#include <string.h>

#include "generator/base.h"
#include "generator/lexer.h"

// A use of a name. Uses are numbered from 1, backwards through the text.
struct use {
    struct token name;
    size_t later; // the next use in the same bucket, or 0
};

struct pruner {
    size_t *buckets, bucket_count;
    struct use *uses;
    size_t use_count;
    size_t *block_ends, depth; // for each enclosing block, how many uses follow it
};

static size_t *bucket_of(const struct pruner *pruner, const struct token *name) {
    return &pruner->buckets[text_hash(name->begin, (size_t)(name->end - name->begin)) % pruner->bucket_count];
}

static void record_use(struct pruner *pruner, const struct token *name) {
    size_t *bucket = bucket_of(pruner, name);
    pruner->uses = array_grow(pruner->uses, pruner->use_count, sizeof *pruner->uses);
    pruner->uses[pruner->use_count++] = (struct use){*name, *bucket};
    *bucket = pruner->use_count;
}

// Forgets the uses of `name` in the current block, which its declaration answers. Returns whether there were any.
static bool claim_uses(struct pruner *pruner, const struct token *name) {
    const ptrdiff_t length = name->end - name->begin;
    bool found = false;
    for (size_t *link = bucket_of(pruner, name); *link > pruner->block_ends[pruner->depth - 1];) {
        struct use *use = &pruner->uses[*link - 1];
        if (use->name.end - use->name.begin == length && memcmp(use->name.begin, name->begin, (size_t)length) == 0) {
            *link = use->later;
            found = true;
        } else {
            link = &use->later;
        }
    }
    return found;
}

// Whether tokens from `first` on are one expression and a semicolon, with no effect that must be kept.
static bool is_plain_initialiser(const struct code_line *line, size_t first) {
    long depth = 0;
    for (size_t i = first; i + 1 < line->count; i++) {
        const struct token *token = &line->tokens[i];
        depth += token_among(token, "([{") - token_among(token, ")]}");
        if (depth < 0 || (depth == 0 && token_among(token, ",;")) || token_is(token, "++") || token_is(token, "--") ||
            starts_with(token->begin, "atomic_") || starts_with(token->begin, "atom_"))
            return false;
    }
    return depth == 0 && token_among(&line->tokens[line->count - 1], ";");
}

// The name that the line declares as a constant, or nullptr.
static const struct token *declared_constant(const struct code_line *line) {
    bool is_const = false;
    size_t at = 0;
    for (; at < line->count && (line->tokens[at].kind == TOKEN_WORD || token_among(&line->tokens[at], "*")); at++)
        is_const = is_const || token_is(&line->tokens[at], "const");
    if (!is_const || at < 3 || at == line->count || !token_among(&line->tokens[at], "="))
        return nullptr;
    return is_plain_initialiser(line, at + 1) ? &line->tokens[at - 1] : nullptr;
}

// Returns whether the line stays.
static bool visit(struct pruner *pruner, const struct code_line *line) {
    const struct token *declared = pruner->depth ? declared_constant(line) : nullptr;
    if (declared && !claim_uses(pruner, declared))
        return false;
    for (size_t i = line->count; i-- > 0;) {
        const struct token *token = &line->tokens[i];
        if (token_among(token, "}")) {
            pruner->block_ends = array_grow(pruner->block_ends, pruner->depth, sizeof *pruner->block_ends);
            pruner->block_ends[pruner->depth++] = pruner->use_count;
        } else if (token_among(token, "{") && pruner->depth) {
            pruner->depth--;
        } else if (token != declared && token_is_name(line->tokens, i)) {
            record_use(pruner, token);
        }
    }
    return true;
}

char *prune_unused(const char *text) {
    const size_t size = strlen(text);
    struct code_line line = {};
    const char **starts = nullptr;
    size_t line_count = 0;
    for (const char *cursor = text; lex_line(&cursor, &line);) {
        starts = array_grow(starts, line_count, sizeof *starts);
        starts[line_count++] = line.begin;
    }

    struct pruner pruner = {.bucket_count = size / 16 + 1, .uses = array_grow(nullptr, 0, sizeof *pruner.uses)};
    pruner.buckets = must(calloc(pruner.bucket_count, sizeof *pruner.buckets));
    char *result = must(calloc(size + 1, 1)), *kept = result + size;
    while (line_count-- > 0) {
        lex_line(&starts[line_count], &line);
        if (visit(&pruner, &line)) {
            kept -= line.end - line.begin;
            memcpy(kept, line.begin, (size_t)(line.end - line.begin));
        }
    }
    memmove(result, kept, strlen(kept) + 1);
    free(pruner.buckets);
    free(pruner.uses);
    free(pruner.block_ends);
    free(line.tokens);
    free(starts);
    return result;
}
