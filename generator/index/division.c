// Quotients and remainders of index expressions, simplified by what ranges and divisors prove.
#include "generator/index/expr.h"

static bool is_literal(const struct expr *expr) {
    return !expr->count || (expr->count == 1 && !expr->terms->count);
}

static bool is_below(const struct expr *expr, int64_t limit) {
    return expr->range.lo >= 0 && expr->range.hi < limit;
}

static bool is_multiple(struct arena *arena, struct term term, const void *divisor) {
    return term_multiple(arena, term) % *(const int64_t *)divisor == 0;
}

// Named constants explain a division that remains anyway.
static bool is_multiple_but_no_size(struct arena *arena, struct term term, const void *divisor) {
    return !(term.count && term_is_constant(term)) && is_multiple(arena, term, divisor);
}

// Takes the terms that pass one of the two tests above. A literal goes to both sides.
static struct parts take_multiples(struct arena *arena, const struct expr *expr, term_test *test, int64_t divisor) {
    const struct parts parts = expr_partition(arena, expr, test, &divisor);
    for (size_t i = 0; i < parts.rest->count; i++) {
        const struct term term = parts.rest->terms[i];
        if (!term.count && term.factor > divisor) {
            const struct expr *carried = expr_of_integer(arena, term.factor / divisor * divisor);
            return (struct parts){expr_add(arena, parts.taken, carried), expr_subtract(arena, parts.rest, carried)};
        }
    }
    return parts;
}

// Leaves, as the rest, low-order terms that can never carry into the quotient.
static struct parts take_coarse(struct arena *arena, const struct expr *expr, int64_t divisor) {
    struct parts best = {expr, &expr_zero};
    int64_t best_step = 1;
    for (size_t i = 0; i < expr->count; i++) {
        const int64_t step = gcd(term_multiple(arena, expr->terms[i]), divisor);
        if (step <= best_step)
            continue;
        const struct parts parts = take_multiples(arena, expr, is_multiple, step);
        if (is_below(parts.rest, step))
            best = parts, best_step = step;
    }
    return best;
}

static const struct expr *negated(struct arena *arena, const struct expr *expr) {
    return expr_subtract(arena, &expr_zero, expr);
}

static const struct expr *plain_quotient(struct arena *arena, const struct expr *expr, const struct expr *divisor) {
    if (expr->count == 1 && expr->terms->factor < 0) // C truncates, so the sign can go outside
        return negated(arena, plain_quotient(arena, negated(arena, expr), divisor));
    const struct atom *atom = expr_atom(expr);
    if (atom && atom->kind == QUOTIENT)
        expr = atom->left, divisor = expr_multiply(arena, atom->right, divisor);
    const int64_t smallest = greatest(divisor->range.lo, 1), largest = divisor->range.hi;
    const int64_t common = expr->count == 1 && is_literal(divisor) ? gcd(expr->terms->factor, largest) : 1;
    if (common > 1) {
        struct term reduced = *expr->terms;
        reduced.factor /= common;
        return expr_quotient(arena, expr_of_term(arena, reduced), expr_of_integer(arena, largest / common));
    }
    const int64_t lo = expr->range.lo, hi = expr->range.hi;
    const struct range range = {lo < 0 ? (lo + 1) / smallest - 1 : lo / largest, hi / (hi < 0 ? largest : smallest)};
    if (is_constant(range) && (is_literal(expr) || lo != hi)) // a quotient of named sizes keeps its names
        return expr_of_integer(arena, range.lo);
    const bool divides = is_constant(divisor->range) && expr->multiple % largest == 0;
    return expr_of_atom(
        arena, (struct atom){QUOTIENT, expr, divisor, range, .multiple = divides ? expr->multiple / largest : 1});
}

// Strikes the divisor's own factors out of a term. nullptr if it lacks one.
static const struct expr *cancel(struct arena *arena, struct term term, const struct expr *divisor) {
    if (divisor->count != 1 || term.factor % divisor->terms->factor != 0)
        return nullptr;
    term.factor /= divisor->terms->factor;
    for (size_t i = 0; i < divisor->terms->count; i++) {
        const ptrdiff_t position = term_find(term, divisor->terms->atoms[i]);
        if (position < 0)
            return nullptr;
        term = term_without(arena, term, (size_t)position);
    }
    return expr_of_term(arena, term);
}

// The term is a multiple of the divisor.
static const struct expr *term_quotient(struct arena *arena, struct term term, const struct expr *divisor) {
    const struct expr *variable = expr_of_integer(arena, term.factor < 0 ? -1 : 1);
    const struct expr *constant = expr_of_integer(arena, llabs(term.factor));
    for (size_t i = 0; i < term.count; i++) {
        const struct expr **side = is_constant(term.atoms[i]->range) ? &constant : &variable;
        *side = expr_multiply(arena, *side, expr_of_term(arena, (struct term){1, 1, term.atoms + i}));
    }
    if (constant->range.lo == divisor->range.lo)
        return variable;
    if (constant->range.lo % divisor->range.lo == 0)
        return expr_multiply(arena, variable, plain_quotient(arena, constant, divisor));
    return plain_quotient(arena, expr_of_term(arena, term), divisor);
}

// The quotient of `whole + rest`, where each term of `whole` is a multiple of the divisor.
static const struct expr *quotient_by_terms(struct arena *arena, const struct expr *whole, const struct expr *rest,
                                            const struct expr *divisor) {
    const struct expr *quotient = &expr_zero;
    for (size_t i = 0; i < whole->count; i++) {
        const struct expr *cancelled = cancel(arena, whole->terms[i], divisor);
        quotient = expr_add(arena, quotient, cancelled ? cancelled : term_quotient(arena, whole->terms[i], divisor));
    }
    return expr_add(arena, quotient, plain_quotient(arena, rest, divisor));
}

const struct expr *expr_quotient(struct arena *arena, const struct expr *expr, const struct expr *divisor) {
    if (divisor->range.hi <= 1)
        return expr;
    if (is_below(expr, divisor->range.lo))
        return &expr_zero;
    if (!is_constant(divisor->range))
        return plain_quotient(arena, expr, divisor);
    const int64_t value = divisor->range.lo;
    struct parts parts = take_multiples(arena, expr, is_multiple, value);
    if (parts.rest->range.hi >= value)
        parts = take_multiples(arena, expr, is_multiple_but_no_size, value);
    if (parts.rest->range.lo < 0 || (is_constant(expr->range) && parts.rest->count))
        return plain_quotient(arena, expr, divisor);
    return quotient_by_terms(arena, parts.taken, take_coarse(arena, parts.rest, value).taken, divisor);
}

const struct expr *expr_exact_quotient(struct arena *arena, const struct expr *expr, const struct expr *divisor) {
    if (!is_constant(divisor->range) || divisor->range.lo < 1)
        arena_fail(arena, "an exact quotient needs a positive constant as its divisor");
    if (divisor->range.lo == 1)
        return expr;
    const struct parts parts = take_multiples(arena, expr, is_multiple_but_no_size, divisor->range.lo);
    return quotient_by_terms(arena, parts.taken, parts.rest, divisor);
}

static const struct expr *plain_remainder(struct arena *arena, const struct expr *expr, const struct expr *divisor) {
    const bool by_constant = is_constant(divisor->range);
    if (is_below(expr, divisor->range.lo))
        return expr;
    if (by_constant && is_constant(expr->range))
        return expr_of_integer(arena, expr->range.lo % divisor->range.lo);
    const struct atom *atom = expr_atom(expr);
    if (by_constant && atom && atom->kind == REMAINDER && atom->right->multiple % divisor->range.lo == 0)
        expr = atom->left;
    const int64_t multiple = gcd(expr->multiple, divisor->multiple), most = divisor->range.hi - multiple;
    if (!most)
        return &expr_zero;
    const struct range range = {expr->range.lo < 0 ? -most : 0, least(greatest(expr->range.hi, 0), most)};
    return expr_of_atom(arena, (struct atom){REMAINDER, expr, divisor, range, .multiple = multiple});
}

const struct expr *expr_remainder(struct arena *arena, const struct expr *expr, const struct expr *divisor) {
    if (divisor->range.hi <= 1)
        return &expr_zero;
    struct parts parts = {expr, &expr_zero};
    if (is_constant(divisor->range)) {
        const struct expr *rest = take_multiples(arena, expr, is_multiple, divisor->range.lo).rest;
        if (rest->range.lo >= 0)
            parts = take_coarse(arena, rest, divisor->range.lo);
    }
    return expr_add(arena, plain_remainder(arena, parts.taken, divisor), parts.rest);
}
