// Index expressions: sums of products of atoms, each with a known range and a known divisor.
// Sizes are atoms too, so decisions use values while the text keeps names. Nothing changes once it is made.
#ifndef KERNMINT_INDEX_EXPR_H
#define KERNMINT_INDEX_EXPR_H

#include "generator/index/range.h"

// C source for a value.
struct printed {
    const char *text;
    enum { SUM, PRODUCT, PRIMARY } binding; // how tightly its outermost operator binds
    struct range range;
    bool is_long;
};

// A variable's place among the digits of a flat index.
struct digit {
    const struct expr *flat;  // nullptr if the variable is no digit
    const struct expr *place; // what one step of the digit adds to the flat index; a constant
    const struct expr *size;  // of the leading digit, where the flat index is in range; else nullptr
    int64_t count;            // how many digits that are not always zero the flat index has
};

// NAME is a variable or a size. BRACKETS go around a constant sum.
enum atom_kind { NAME, BRACKETS, QUOTIENT, REMAINDER, MINIMUM };

struct atom {
    enum atom_kind kind;
    const struct expr *left, *right; // the operands, where there are any
    struct range range;
    int64_t multiple; // divides every value
    bool is_varying;  // differs between the lanes of a sub-group
    struct digit digit;
    struct printed printed; // atoms of one kind and text are equal
};

struct term {
    int64_t factor;
    size_t count;
    const struct atom *const *atoms; // variables first
};

struct expr {
    size_t count;
    const struct term *terms; // no two with the same atoms
    struct range range;
    int64_t multiple; // divides every value
};

// Two parts of an expression's terms.
struct parts {
    const struct expr *taken, *rest;
};

extern const struct expr expr_zero;

bool atoms_equal(const struct atom *a, const struct atom *b);

// The position of the last atom that equals `atom`, or -1.
ptrdiff_t term_find(struct term term, const struct atom *atom);
struct term term_without(struct arena *arena, struct term term, size_t position);
int64_t term_multiple(struct arena *arena, struct term term);
// Whether it has no variable.
bool term_is_constant(struct term term);

const struct expr *expr_of_integer(struct arena *arena, int64_t value);
const struct expr *expr_of_term(struct arena *arena, struct term term);
// Copies the atom. Unless it is a name, this works out its text and whether it varies.
const struct expr *expr_of_atom(struct arena *arena, struct atom atom);

const struct expr *expr_add(struct arena *arena, const struct expr *a, const struct expr *b);
const struct expr *expr_subtract(struct arena *arena, const struct expr *a, const struct expr *b);
const struct expr *expr_multiply(struct arena *arena, const struct expr *a, const struct expr *b);
const struct expr *expr_min(struct arena *arena, const struct expr *a, const struct expr *b);

// Takes the terms that pass the test.
typedef bool term_test(struct arena *arena, struct term term, const void *context);
struct parts expr_partition(struct arena *arena, const struct expr *expr, term_test *test, const void *context);

// nullptr unless the expression is nothing but one atom.
const struct atom *expr_atom(const struct expr *expr);
bool expr_is_varying(const struct expr *expr);

// In division.c. As in C, so the first two are meaningful only where `expr` is not negative.
const struct expr *expr_quotient(struct arena *arena, const struct expr *expr, const struct expr *divisor);
const struct expr *expr_remainder(struct arena *arena, const struct expr *expr, const struct expr *divisor);
// For an expression, of either sign, that the caller knows a positive constant to divide.
const struct expr *expr_exact_quotient(struct arena *arena, const struct expr *expr, const struct expr *divisor);

// In strides.c. Takes the terms that depend on a variable.
struct parts expr_split(struct arena *arena, const struct expr *expr, const struct atom *variable);
// The constant that gives `expr` when multiplied by the variable, or nullptr.
const struct expr *expr_stride(struct arena *arena, const struct expr *expr, const struct atom *variable);
// Puts a flat index back where an offset only reassembles all of its digits.
const struct expr *expr_reassemble(struct arena *arena, const struct expr *offset);

// In print.c.
struct printed print_expr(struct arena *arena, const struct expr *expr);
struct printed print_operation(struct arena *arena, const struct atom *atom);

#endif
