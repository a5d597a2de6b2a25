#include "generator/wrap.h"

#include <string.h>

// Places to break a line, loosest first.
enum level { SEMICOLON, ASM_OPERANDS, COMMA, ASSIGNMENT, CONDITIONAL, STRINGS, FIRST_OPERATOR, NO_BREAK = 100 };

enum { DEEPEST_INDENT = 80, DEEPEST_NESTING = 48 };

// Tokens from `begin` up to `end`, which `tail` more columns must follow on the same line.
struct span {
    const struct token *begin, *end;
    size_t tail;
};

static void write_text(struct page *page, const char *begin, const char *end) {
    fwrite(begin, 1, (size_t)(end - begin), page->stream);
    page->column += (size_t)(end - begin);
    for (; (begin = memchr(begin, '\n', (size_t)(end - begin))); begin++) // inside a block comment
        page->lines++;
}

static void write_spaces(struct page *page, size_t count) {
    page->column += count;
    while (count--)
        fputc_unlocked(' ', page->stream);
}

static void start_line(struct page *page, size_t indent) {
    write_spaces(page, indent < DEEPEST_INDENT ? indent : DEEPEST_INDENT);
}

static void end_line(struct page *page) {
    fputc('\n', page->stream);
    page->lines++;
    page->column = 0;
}

static void break_line(struct page *page, size_t indent) {
    end_line(page);
    start_line(page, indent);
}

void write_line(struct page *page, const char *begin, const char *end, size_t indent) {
    start_line(page, indent);
    write_text(page, begin, end);
    end_line(page);
}

static size_t width(struct span span) {
    return (span.begin < span.end ? (size_t)(span.end[-1].end - span.begin->begin) : 0) + span.tail;
}

static bool fits(struct span span, size_t column) {
    return column + width(span) <= LINE_WIDTH;
}

static size_t gap_before(const struct token *token) {
    return (size_t)(token->begin - token[-1].end);
}

// The bracket that closes `open`, or `end`.
static const struct token *closing(const struct token *open, const struct token *end) {
    long depth = 0;
    for (; open < end; open++)
        if ((depth += token_among(open, "([{") - token_among(open, ")]}")) == 0)
            break;
    return open;
}

// The token after this one, or the closing bracket if this one opens.
static const struct token *step(const struct token *token, const struct token *end) {
    return token_among(token, "([{") ? closing(token, end) : token + 1;
}

static int operator_level(const struct token *token) {
    static const struct {
        const char *text;
        int tightness;
    } operators[] = {{"||", 0}, {"&&", 1}, {"|", 2},  {"^", 3},  {"&", 4}, {"==", 5}, {"!=", 5}, {"<", 5}, {">", 5},
                     {"<=", 5}, {">=", 5}, {"<<", 6}, {">>", 6}, {"+", 7}, {"-", 7},  {"*", 8},  {"/", 8}, {"%", 8}};
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++)
        if (token_is(token, operators[i].text))
            return FIRST_OPERATOR + operators[i].tightness;
    return NO_BREAK;
}

// How good a break before `token` is. A binary operator is one with a space on both sides.
static int level_before(const struct token *token, const struct token *end) {
    const struct token *previous = token - 1;
    if (token_among(previous, ";,"))
        return token_among(previous, ";") ? SEMICOLON : COMMA;
    if (previous->kind == TOKEN_PUNCTUATION && previous->end[-1] == '=' && operator_level(previous) == NO_BREAK)
        return ASSIGNMENT;
    if (previous->kind == TOKEN_STRING && token->kind == TOKEN_STRING)
        return STRINGS;
    if (token->kind != TOKEN_PUNCTUATION || token + 1 == end || !gap_before(token) || !gap_before(token + 1))
        return NO_BREAK;
    if (token_among(token, ":") && (previous->kind == TOKEN_STRING || token[1].kind == TOKEN_STRING))
        return ASM_OPERANDS;
    return token_among(token, "?:") ? CONDITIONAL : operator_level(token);
}

static int loosest_level(struct span span) {
    int loosest = NO_BREAK;
    for (const struct token *token = step(span.begin, span.end); token < span.end; token = step(token, span.end)) {
        const int level = level_before(token, span.end);
        loosest = level < loosest ? level : loosest;
    }
    return loosest;
}

// The part of `rest` before its first break of this level outside brackets.
static struct span first_piece(struct span rest, int level) {
    for (const struct token *token = step(rest.begin, rest.end); token < rest.end; token = step(token, rest.end))
        if (level_before(token, rest.end) == level)
            return (struct span){rest.begin, token, 0};
    return rest;
}

static bool pieces_fit(struct span rest, size_t column) {
    for (const int level = loosest_level(rest); rest.begin < rest.end;) {
        const struct span piece = level == NO_BREAK ? rest : first_piece(rest, level);
        if (!fits(piece, column))
            return false;
        rest.begin = piece.end;
    }
    return true;
}

static void lay_out(struct page *page, struct span span, size_t indent, int nesting);

// Whether `piece` should go at `column`, after the piece that starts with `previous`, rather than on a new line.
static bool stays_on_line(struct span piece, const struct token *previous, int level, size_t column, size_t indent) {
    if (level == ASSIGNMENT && !fits(piece, column)) {
        const int inner = loosest_level(piece);
        const bool can_start = inner == NO_BREAK ? column < DEEPEST_INDENT : fits(first_piece(piece, inner), column);
        return !fits(piece, indent) && can_start;
    }
    if (level == CONDITIONAL) // only a chain keeps `: condition ? value` together
        return token_among(previous, ":") && fits(piece, column);
    return level != ASM_OPERANDS && fits(piece, column);
}

// Fills lines with the pieces between breaks of one level.
static void lay_out_pieces(struct page *page, struct span rest, int level, size_t indent, int nesting) {
    bool after_broken_piece = false;
    for (const struct token *previous = nullptr; rest.begin < rest.end;) {
        const struct span piece = first_piece(rest, level);
        size_t piece_indent = indent + INDENT;
        if (previous && (!after_broken_piece || level == ASSIGNMENT) &&
            stays_on_line(piece, previous, level, page->column + gap_before(piece.begin), indent)) {
            write_spaces(page, gap_before(piece.begin));
            piece_indent = indent;
        } else if (previous) {
            break_line(page, indent);
        }
        const size_t lines = page->lines;
        lay_out(page, piece, piece_indent, nesting);
        after_broken_piece = page->lines != lines;
        previous = piece.begin;
        rest.begin = piece.end;
    }
}

// Breaks inside the widest brackets: lined up after the opening one if there is room, or else on a new line.
static bool lay_out_brackets(struct page *page, struct span span, size_t indent, int nesting) {
    struct span inside = {span.begin, span.begin, 0};
    for (const struct token *token = span.begin; token < span.end; token = step(token, span.end)) {
        const struct span candidate = {token + 1, step(token, span.end), 0};
        if (width(candidate) > width(inside))
            inside = candidate;
    }
    if (inside.begin == inside.end)
        return false;
    const struct span after = {inside.end, span.end, span.tail};
    inside.tail =
        width(after) < LINE_WIDTH / 4 ? width(after) + (after.begin < after.end ? gap_before(after.begin) : 0) : 1;
    lay_out(page, (struct span){span.begin, inside.begin, 0}, indent, nesting);
    const size_t lined_up = page->column + gap_before(inside.begin);
    if (lined_up <= indent + 4 * (size_t)INDENT || (lined_up <= LINE_WIDTH / 2 && pieces_fit(inside, lined_up)))
        write_spaces(page, gap_before(inside.begin));
    else
        break_line(page, indent + INDENT);
    lay_out(page, inside, page->column, nesting);
    if (after.begin < after.end) {
        write_spaces(page, gap_before(after.begin));
        lay_out(page, after, indent, nesting);
    }
    return true;
}

// Writes `span` from the current column, and any further lines at `indent`.
static void lay_out(struct page *page, struct span span, size_t indent, int nesting) {
    if (!fits(span, page->column) && nesting < DEEPEST_NESTING) {
        const int level = loosest_level(span);
        if (level != NO_BREAK) {
            lay_out_pieces(page, span, level, indent, nesting + 1);
            return;
        }
        if (lay_out_brackets(page, span, indent, nesting + 1))
            return;
    }
    write_text(page, span.begin->begin, span.end[-1].end);
}

// Where the statement starts in `if (...) statement`, `for (...) statement` or `else statement`; else the line's end.
static const struct token *controlled_statement(struct span line) {
    const struct token *at = line.begin + token_is(line.begin, "else");
    if (at + 1 < line.end && (token_is(at, "if") || token_is(at, "for") || token_is(at, "while")))
        at = closing(at + 1, line.end);
    else
        return at > line.begin && at < line.end && !token_among(at, "{") ? at : line.end;
    return line.end - at > 1 && !token_among(at + 1, "{;") ? at + 1 : line.end;
}

void wrap_code(struct page *page, const struct token *tokens, size_t count, size_t indent) {
    struct span line = {tokens, tokens + count, 0};
    for (; line.begin < line.end; indent += INDENT) {
        const struct span head = {line.begin, fits(line, indent) ? line.end : controlled_statement(line), 0};
        start_line(page, indent);
        lay_out(page, head, indent + INDENT, 0);
        end_line(page);
        line.begin = head.end;
    }
}

// Where a comment's text starts: after the slashes, and after a label such as `Tensors:`.
static const char *comment_text(const struct token *comment) {
    const char *text = comment->begin + strspn(comment->begin, "/ ");
    const char *word_end = text + strcspn(text, " \n");
    if (word_end < comment->end && word_end > text && word_end[-1] == ':')
        text = word_end + strspn(word_end, " ");
    return text < comment->end && text - comment->begin < LINE_WIDTH / 4 ? text : comment->begin + 2;
}

// How much of `text`, which is longer than `room`, goes on this line.
static size_t comment_break(const char *text, size_t room) {
    const char *space = memrchr(text, ' ', room + 1);
    if (space && space > text)
        return (size_t)(space - text);
    const char *plus = memrchr(text, '+', room); // a chain of post-ops is one long word
    return plus ? (size_t)(plus - text) + 1 : room;
}

void wrap_comment(struct page *page, const struct token *comment, size_t indent) {
    const char *text = comment_text(comment);
    const size_t margin = (size_t)(text - comment->begin);
    start_line(page, indent);
    write_text(page, comment->begin, text);
    for (const size_t room = LINE_WIDTH - page->column; comment->end - text > (ptrdiff_t)room;) {
        const char *end = text + comment_break(text, room), *next = end + strspn(end, " ");
        while (end > text && end[-1] == ' ')
            end--;
        write_text(page, text, end);
        break_line(page, indent);
        write_text(page, comment->begin, comment->begin + 2);
        write_spaces(page, margin - 2);
        text = next;
    }
    write_text(page, text, comment->end);
    end_line(page);
}
