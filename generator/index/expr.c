#include "generator/index/expr.h"

#include <string.h>

// Terms that are being added up. `terms` has room for all that will come.
struct sum {
    struct term *terms;
    size_t count;
};

const struct expr expr_zero = {};

bool atoms_equal(const struct atom *a, const struct atom *b) {
    return a == b || (a->kind == b->kind && strcmp(a->printed.text, b->printed.text) == 0);
}

ptrdiff_t term_find(struct term term, const struct atom *atom) {
    ptrdiff_t position = (ptrdiff_t)term.count - 1;
    while (position >= 0 && !atoms_equal(term.atoms[position], atom))
        position--;
    return position;
}

static const struct atom **new_atoms(struct arena *arena, size_t count) {
    return (const struct atom **)arena_take(arena, count, sizeof(const struct atom *));
}

struct term term_without(struct arena *arena, struct term term, size_t position) {
    const struct atom **atoms = new_atoms(arena, term.count - 1);
    for (size_t i = 0; i + 1 < term.count; i++)
        atoms[i] = term.atoms[i + (i >= position)];
    return (struct term){term.factor, term.count - 1, atoms};
}

int64_t term_multiple(struct arena *arena, struct term term) {
    int64_t multiple = llabs(term.factor);
    for (size_t i = 0; i < term.count; i++)
        multiple = checked_product(arena, multiple, term.atoms[i]->multiple);
    return multiple;
}

bool term_is_constant(struct term term) {
    return !term.count || is_constant(term.atoms[0]->range);
}

static struct range term_range(struct arena *arena, struct term term) {
    struct range range = {term.factor, term.factor};
    for (size_t i = 0; i < term.count; i++)
        range = range_product(arena, range, term.atoms[i]->range);
    return range;
}

static struct term term_product(struct arena *arena, struct term a, struct term b) {
    struct term product = a.count ? a : b;
    product.factor = checked_product(arena, a.factor, b.factor);
    if (!a.count || !b.count)
        return product;
    const struct atom **atoms = new_atoms(arena, a.count + b.count);
    product.atoms = atoms, product.count = 0;
    for (int constants = 0; constants <= 1; constants++) {
        for (size_t i = 0; i < a.count + b.count; i++) {
            const struct atom *atom = i < a.count ? a.atoms[i] : b.atoms[i - a.count];
            if (is_constant(atom->range) == constants && !is_exactly(atom->range, 1))
                atoms[product.count++] = atom;
        }
    }
    return product;
}

static size_t occurrences(struct term term, const struct atom *atom) {
    size_t count = 0;
    for (size_t i = 0; i < term.count; i++)
        count += atoms_equal(term.atoms[i], atom);
    return count;
}

static bool have_same_atoms(struct term a, struct term b) {
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < a.count; i++)
        same = occurrences(b, a.atoms[i]) == occurrences(a, a.atoms[i]);
    return same;
}

static struct sum sum_start(struct arena *arena, size_t room) {
    return (struct sum){arena_take(arena, room, sizeof(struct term)), 0};
}

static void sum_add(struct arena *arena, struct sum *sum, struct term term) {
    size_t at = 0;
    while (at < sum->count && !have_same_atoms(sum->terms[at], term))
        at++;
    if (at < sum->count)
        term.factor = checked_sum(arena, term.factor, sum->terms[at].factor);
    else
        sum->count++;
    sum->terms[at] = term;
    if (!term.factor)
        memmove(sum->terms + at, sum->terms + at + 1, (--sum->count - at) * sizeof term);
}

static const struct expr *sum_finish(struct arena *arena, struct sum sum) {
    struct range range = {0, 0};
    int64_t multiple = 0, constant = 0;
    for (size_t i = 0; i < sum.count; i++) {
        const struct range part = term_range(arena, sum.terms[i]);
        range = range_sum(arena, range, part);
        if (is_constant(part))
            constant = checked_sum(arena, constant, part.lo);
        else
            multiple = gcd(term_multiple(arena, sum.terms[i]), multiple);
    }
    if (is_exactly(range, 0))
        return &expr_zero;
    struct expr *expr = arena_take(arena, 1, sizeof *expr);
    *expr = (struct expr){sum.count, sum.terms, range, gcd(multiple, constant)};
    return expr;
}

const struct expr *expr_of_term(struct arena *arena, struct term term) {
    struct sum sum = sum_start(arena, 1);
    sum.terms[sum.count++] = term;
    return sum_finish(arena, sum);
}

const struct expr *expr_of_integer(struct arena *arena, int64_t value) {
    return expr_of_term(arena, (struct term){.factor = checked(arena, false, value)});
}

const struct expr *expr_of_atom(struct arena *arena, struct atom atom) {
    if (is_constant(atom.range))
        atom.multiple = llabs(atom.range.lo);
    if (atom.kind != NAME) {
        atom.is_varying = expr_is_varying(atom.left) || (atom.right && expr_is_varying(atom.right));
        atom.printed = print_operation(arena, &atom);
    }
    const struct atom **atoms = new_atoms(arena, 1);
    atoms[0] = memcpy(arena_take(arena, 1, sizeof atom), &atom, sizeof atom);
    return expr_of_term(arena, (struct term){1, 1, atoms});
}

static const struct expr *add_signed(struct arena *arena, const struct expr *a, const struct expr *b, int sign) {
    if (!b->count)
        return a;
    struct sum sum = sum_start(arena, a->count + b->count);
    for (; sum.count < a->count; sum.count++)
        sum.terms[sum.count] = a->terms[sum.count];
    for (size_t i = 0; i < b->count; i++)
        sum_add(arena, &sum, term_product(arena, b->terms[i], (struct term){.factor = sign}));
    return sum_finish(arena, sum);
}

const struct expr *expr_add(struct arena *arena, const struct expr *a, const struct expr *b) {
    return a->count ? add_signed(arena, a, b, 1) : b;
}

const struct expr *expr_subtract(struct arena *arena, const struct expr *a, const struct expr *b) {
    return add_signed(arena, a, b, -1);
}

// Multiplied out, x * (DH + 1) would read badly and lose its range.
static const struct expr *bracket_constant(struct arena *arena, const struct expr *expr) {
    if (!is_constant(expr->range) || expr->count == 1)
        return expr;
    return expr_of_atom(arena, (struct atom){BRACKETS, expr, .range = expr->range});
}

const struct expr *expr_multiply(struct arena *arena, const struct expr *a, const struct expr *b) {
    if (is_exactly(b->range, 1) || !a->count)
        return a;
    if (is_exactly(a->range, 1) || !b->count)
        return b;
    a = bracket_constant(arena, a), b = bracket_constant(arena, b);
    struct sum sum = sum_start(arena, a->count * b->count);
    for (size_t i = 0; i < a->count; i++)
        for (size_t j = 0; j < b->count; j++)
            sum_add(arena, &sum, term_product(arena, a->terms[i], b->terms[j]));
    return sum_finish(arena, sum);
}

const struct expr *expr_min(struct arena *arena, const struct expr *a, const struct expr *b) {
    const struct range gap = expr_subtract(arena, a, b)->range;
    if (gap.hi <= 0 || gap.lo >= 0)
        return gap.hi <= 0 ? a : b;
    const struct range range = {least(a->range.lo, b->range.lo), least(a->range.hi, b->range.hi)};
    return expr_of_atom(arena, (struct atom){MINIMUM, a, b, range, .multiple = gcd(a->multiple, b->multiple)});
}

struct parts expr_partition(struct arena *arena, const struct expr *expr, term_test *test, const void *context) {
    struct sum taken = sum_start(arena, expr->count), rest = sum_start(arena, expr->count);
    for (size_t i = 0; i < expr->count; i++) {
        struct sum *side = test(arena, expr->terms[i], context) ? &taken : &rest;
        side->terms[side->count++] = expr->terms[i];
    }
    return (struct parts){sum_finish(arena, taken), sum_finish(arena, rest)};
}

const struct atom *expr_atom(const struct expr *expr) {
    return expr->count == 1 && expr->terms->factor == 1 && expr->terms->count == 1 ? expr->terms->atoms[0] : nullptr;
}

bool expr_is_varying(const struct expr *expr) {
    for (size_t i = 0; i < expr->count; i++)
        for (size_t j = 0; j < expr->terms[i].count; j++)
            if (expr->terms[i].atoms[j]->is_varying)
                return true;
    return false;
}
