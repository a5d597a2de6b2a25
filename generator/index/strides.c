// How an expression depends on one variable.
#include "generator/index/expr.h"

static bool depends_on(struct arena *arena, struct term term, const void *variable);

static bool expr_depends_on(struct arena *arena, const struct expr *expr, const struct atom *variable) {
    for (size_t i = 0; expr && i < expr->count; i++)
        if (depends_on(arena, expr->terms[i], variable))
            return true;
    return false;
}

static bool depends_on(struct arena *arena, struct term term, const void *variable) {
    for (size_t i = 0; i < term.count; i++) {
        const struct atom *atom = term.atoms[i];
        if (atom->kind == NAME
                ? !is_constant(atom->range) && atoms_equal(atom, variable)
                : expr_depends_on(arena, atom->left, variable) || expr_depends_on(arena, atom->right, variable))
            return true;
    }
    return false;
}

struct parts expr_split(struct arena *arena, const struct expr *expr, const struct atom *variable) {
    return expr_partition(arena, expr, depends_on, variable);
}

const struct expr *expr_stride(struct arena *arena, const struct expr *expr, const struct atom *variable) {
    const struct expr *stride = &expr_zero;
    for (size_t i = 0; i < expr->count; i++) {
        const struct term *term = &expr->terms[i];
        if (!term->count || !atoms_equal(term->atoms[0], variable))
            return nullptr;
        const struct term step = {term->factor, term->count - 1, term->atoms + 1};
        if (!term_is_constant(step))
            return nullptr;
        stride = expr_add(arena, stride, expr_of_term(arena, step));
    }
    return stride;
}

static const struct atom *digit_of(struct term term) {
    return term.count && term.atoms[0]->digit.flat ? term.atoms[0] : nullptr;
}

static const struct expr *stride_within(struct arena *arena, const struct expr *offset, const struct atom *variable) {
    return expr_stride(arena, expr_split(arena, offset, variable).taken, variable);
}

// A guess that `offset` holds `flat * stride`, digit by digit.
struct guess {
    const struct expr *offset, *flat, *stride;
};

static bool fits_guess(struct arena *arena, struct term term, const void *context) {
    const struct guess *guess = context;
    const struct atom *atom = digit_of(term);
    const struct expr *step =
        atom && atom->digit.flat == guess->flat ? stride_within(arena, guess->offset, atom) : nullptr;
    return step && step->range.lo == checked_product(arena, guess->stride->range.lo, atom->digit.place->range.lo);
}

const struct expr *expr_reassemble(struct arena *arena, const struct expr *offset) {
    for (size_t i = 0; i < offset->count; i++) {
        const struct atom *lowest = digit_of(offset->terms[i]);
        if (!lowest || !is_exactly(lowest->digit.place->range, 1))
            continue;
        const struct guess guess = {offset, lowest->digit.flat, stride_within(arena, offset, lowest)};
        if (!guess.stride)
            continue;
        const struct parts parts = expr_partition(arena, offset, fits_guess, &guess);
        if ((int64_t)parts.taken->count != lowest->digit.count)
            continue;
        const struct expr *flat = expr_multiply(arena, guess.flat, guess.stride);
        return expr_reassemble(arena, parts.rest->range.hi > flat->range.hi ? expr_add(arena, parts.rest, flat)
                                                                            : expr_add(arena, flat, parts.rest));
    }
    return offset;
}
