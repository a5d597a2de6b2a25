// Integer arithmetic for the index algebra, which raises an error rather than overflow.
#ifndef KERNMINT_INDEX_RANGE_H
#define KERNMINT_INDEX_RANGE_H

#include <stdckdint.h>
#include <stdint.h>
#include <stdlib.h>

#include "generator/index/arena.h"

struct range {
    int64_t lo, hi;
};

static inline int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t greatest(int64_t a, int64_t b) {
    return a > b ? a : b;
}

// Never negative; gcd(0, b) is b.
static inline int64_t gcd(int64_t a, int64_t b) {
    return b ? gcd(b, a % b) : llabs(a);
}

// INT64_MIN is refused too, so that every number can be negated.
static inline int64_t checked(struct arena *arena, bool overflowed, int64_t value) {
    if (overflowed || value == INT64_MIN)
        arena_fail(arena, "an index does not fit in 64 bits");
    return value;
}

static inline int64_t checked_sum(struct arena *arena, int64_t a, int64_t b) {
    const bool overflowed = ckd_add(&a, a, b);
    return checked(arena, overflowed, a);
}

static inline int64_t checked_product(struct arena *arena, int64_t a, int64_t b) {
    const bool overflowed = ckd_mul(&a, a, b);
    return checked(arena, overflowed, a);
}

static inline bool is_constant(struct range range) {
    return range.lo == range.hi;
}

static inline bool is_exactly(struct range range, int64_t value) {
    return range.lo == value && range.hi == value;
}

static inline bool needs_long(struct range range) {
    return range.lo < -INT32_MAX || range.hi > INT32_MAX;
}

static inline struct range range_negated(struct range range) {
    return (struct range){-range.hi, -range.lo};
}

static inline struct range range_sum(struct arena *arena, struct range a, struct range b) {
    return (struct range){checked_sum(arena, a.lo, b.lo), checked_sum(arena, a.hi, b.hi)};
}

static inline struct range range_product(struct arena *arena, struct range a, struct range b) {
    const int64_t p = checked_product(arena, a.lo, b.lo), q = checked_product(arena, a.lo, b.hi),
                  r = checked_product(arena, a.hi, b.lo), s = checked_product(arena, a.hi, b.hi);
    return (struct range){least(least(p, q), least(r, s)), greatest(greatest(p, q), greatest(r, s))};
}

#endif
