// Prints an index expression in Horner form, in 64 bits only where 32 could overflow.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "generator/index/expr.h"

struct addend {
    struct printed magnitude;
    bool is_negative, is_literal;
};

// A constant that terms share: an atom, or else a number.
struct common {
    const struct atom *atom;
    int64_t number;
};

static const char *bound(struct arena *arena, struct printed node, unsigned binding) {
    return node.binding < binding ? arena_join(arena, "(", node.text, ")", nullptr) : node.text;
}

static struct printed widened(struct arena *arena, struct printed node) {
    if (node.is_long)
        return node;
    return (struct printed){arena_join(arena, "(long)", bound(arena, node, PRIMARY), nullptr), PRIMARY, node.range,
                            true};
}

static struct printed literal(struct arena *arena, int64_t value) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, value);
    const struct range range = {value, value};
    return (struct printed){arena_join(arena, digits, nullptr), PRIMARY, range, needs_long(range)};
}

static struct printed combine(struct arena *arena, struct printed a, const char *symbol, struct printed b,
                              struct range range) {
    const unsigned binding = strchr("+-", *symbol) ? SUM : PRODUCT;
    if (needs_long(range) && !b.is_long)
        a = widened(arena, a);
    const char *text =
        arena_join(arena, bound(arena, a, binding), " ", symbol, " ", bound(arena, b, binding + 1), nullptr);
    return (struct printed){text, binding, range, a.is_long || b.is_long};
}

// `a` may have no text yet.
static struct printed times(struct arena *arena, struct printed a, struct printed b) {
    return a.text ? combine(arena, a, "*", b, range_product(arena, a.range, b.range)) : b;
}

// `sum` may have no text yet.
static struct printed plus(struct arena *arena, struct printed sum, struct addend addend) {
    const struct printed node = addend.magnitude;
    const struct range range = addend.is_negative ? range_negated(node.range) : node.range;
    if (sum.text)
        return combine(arena, sum, addend.is_negative ? "-" : "+", node, range_sum(arena, sum.range, range));
    if (!addend.is_negative)
        return node;
    return (struct printed){arena_join(arena, "-", bound(arena, node, PRODUCT), nullptr), PRODUCT, range, node.is_long};
}

struct printed print_operation(struct arena *arena, const struct atom *atom) {
    struct printed a = print_expr(arena, atom->left);
    if (atom->kind == BRACKETS)
        return a;
    struct printed b = print_expr(arena, atom->right);
    if (atom->kind != MINIMUM)
        return combine(arena, a, atom->kind == QUOTIENT ? "/" : "%", b, atom->range);
    if (a.is_long || b.is_long) // min is overloaded, so its operands must agree
        a = widened(arena, a), b = widened(arena, b);
    return (struct printed){arena_join(arena, "min(", a.text, ", ", b.text, ")", nullptr), PRIMARY, atom->range,
                            a.is_long};
}

static struct addend print_term(struct arena *arena, struct term term) {
    struct printed node = {};
    for (size_t i = 0; i < term.count; i++)
        node = times(arena, node, term.atoms[i]->printed);
    if (llabs(term.factor) != 1 || !term.count)
        node = times(arena, node, literal(arena, llabs(term.factor)));
    return (struct addend){node, term.factor < 0, !term.count};
}

static bool has_common(struct term term, struct common common) {
    return common.atom ? term_find(term, common.atom) >= 0 : term.count && llabs(term.factor) == common.number;
}

static struct term without_common(struct arena *arena, struct term term, struct common common) {
    if (common.atom)
        return term_without(arena, term, (size_t)term_find(term, common.atom));
    term.factor /= common.number;
    return term;
}

// Takes the candidate if as many terms have it as have the best so far.
static void consider(const struct term *terms, size_t count, struct common candidate, struct common *best,
                     size_t *most) {
    size_t having = 0;
    for (size_t i = 0; i < count; i++)
        having += has_common(terms[i], candidate);
    if (having >= *most)
        *best = candidate, *most = having;
}

// The constant that most terms share; all zeros unless two do.
static struct common commonest(const struct term *terms, size_t count) {
    struct common best = {};
    size_t most = 2;
    for (size_t i = 1; i < count; i++)
        for (size_t j = 0; j < terms[i].count; j++)
            if (is_constant(terms[i].atoms[j]->range))
                consider(terms, i + 1, (struct common){.atom = terms[i].atoms[j]}, &best, &most);
    for (size_t i = 0; i < count; i++)
        if (llabs(terms[i].factor) > 1)
            consider(terms, count, (struct common){.number = llabs(terms[i].factor)}, &best, &most);
    return best;
}

static struct printed print_sum(struct arena *arena, const struct term *terms, size_t count);

// Terms that share a constant become one addend. Returns how many there are.
static size_t list_addends(struct arena *arena, const struct term *terms, size_t count, struct addend *addends) {
    const struct common common = commonest(terms, count);
    if (!common.atom && !common.number) {
        for (size_t i = 0; i < count; i++)
            addends[i] = print_term(arena, terms[i]);
        return count;
    }
    struct term *inner = arena_take(arena, count, sizeof *inner), *others = arena_take(arena, count, sizeof *others);
    size_t inner_count = 0, other_count = 0, position = 0;
    for (size_t i = 0; i < count; i++) {
        if (has_common(terms[i], common))
            inner[inner_count++] = without_common(arena, terms[i], common);
        else
            others[other_count++] = terms[i];
        position += !inner_count;
    }
    const struct printed factor = common.atom ? common.atom->printed : literal(arena, common.number);
    const size_t listed = list_addends(arena, others, other_count, addends);
    position = position < listed ? position : listed;
    memmove(addends + position + 1, addends + position, (listed - position) * sizeof *addends);
    addends[position] = (struct addend){.magnitude = times(arena, print_sum(arena, inner, inner_count), factor)};
    return listed + 1;
}

// A plain number goes last, and then the first positive addend goes first.
static struct printed print_sum(struct arena *arena, const struct term *terms, size_t count) {
    struct addend *addends = arena_take(arena, count, sizeof *addends);
    count = list_addends(arena, terms, count, addends);
    for (size_t i = 0; i + 1 < count; i++) {
        const struct addend addend = addends[i];
        if (addend.is_literal)
            addends[i] = addends[i + 1], addends[i + 1] = addend;
    }
    size_t first = 0;
    while (first < count && addends[first].is_negative)
        first++;
    struct printed sum = first < count ? addends[first].magnitude : (struct printed){};
    for (size_t i = 0; i < count; i++)
        if (i != first)
            sum = plus(arena, sum, addends[i]);
    return count ? sum : literal(arena, 0);
}

struct printed print_expr(struct arena *arena, const struct expr *expr) {
    return print_sum(arena, expr->terms, expr->count);
}
