#include "runtime/validate/fill.h"

#include <math.h>

#include "runtime/validate/bytes.h"

enum { VALUES, ZEROS, SPECIAL, SPECIAL_KIND, SPECIAL_BITS, PLACES }; // independent streams of one seed

static inline double uniform(uint64_t stream, int64_t index) {
    return km_from_bits(km_random(stream, index) >> 12 | 0x3FF0000000000000) - 1;
}

KM_VECTORISED static void draw(const struct km_fill *fill, uint64_t seed, int64_t first, int count, double *values) {
    const uint64_t stream = km_random(seed, VALUES), zeros = km_random(seed, ZEROS);
    const double step = fill->step ? fill->step : 1, share_of_zeros = fill->zeros;
    const double start = (fill->low - fill->step / 2) / step, range = (fill->high - fill->low + fill->step) / step;
    const double rounder = fill->step ? 0x1.8p52 : 0;
#pragma omp simd
    for (int i = 0; i < count; i++)
        values[i] = ((start + range * uniform(stream, first + i) + rounder) - rounder) * step;
    for (int i = 0; fill->as_exponent && i < count; i++)
        values[i] = exp2(values[i]);
    if (share_of_zeros) {
#pragma omp simd
        for (int i = 0; i < count; i++)
            values[i] = uniform(zeros, first + i) < share_of_zeros ? 0 : values[i];
    }
}

static inline uint64_t special_float(const struct km_type_info *type, uint64_t kind, uint64_t bits) {
    const uint64_t top = (1ULL << type->exponent_bits) - 1, ones = (1ULL << type->fraction_bits) - 1, bias = top / 2;
    const uint64_t spare = kind >> 32, cut = (kind >> 16 & 0xFFFF) * type->fraction_bits >> 16;
    const uint64_t edges[] = {1, ones, bits, ones << cut}, edge = edges[kind >> 5 & 3];
    const uint64_t tie = bits << cut; // a short fraction often lies half way between two values of another type
    // clang-format off
    const uint64_t exponents_and_fractions[16][2] = {
        {0, 0}, {0, 0}, {0, 0}, {0, edge}, {0, tie},                     // zero and subnormals
        {top, 0}, {top, edge}, {top - 1, edge},                          // Inf, NaN with any payload, the largest
        {spare, edge}, {spare, tie}, {bias - (spare & 31), tie},         // any size, and f16's subnormals
        {bias - 1 + (spare & 3), tie}, {bias + (spare & 7), tie},        // around the ranges of the integers
        {bias + (spare & 31), 0}, {bias + (spare & 31), edge}, {bias + (spare & 31), tie},
    };
    // clang-format on
    const uint64_t *fields = exponents_and_fractions[kind & 15], sign = kind >> 4 & 1;
    return (sign << type->exponent_bits | (fields[0] & top)) << type->fraction_bits | (fields[1] & ones);
}

static inline uint64_t special_integer(const struct km_type_info *type, uint64_t kind, uint64_t bits) {
    const uint64_t sign = 1ULL << (8 * type->size - 1), shortened = (bits & (sign - 1)) >> (kind >> 8 & 31);
    const uint64_t patterns[] = {0, sign, sign - 1, UINT64_MAX, bits, bits, shortened, -shortened};
    return patterns[kind & 7];
}

static void plant_special(const struct km_tensor *tensor, double share, uint64_t seed, int64_t first, int count) {
    const struct km_type_info *type = &km_types[tensor->type];
    const uint64_t places = km_random(seed, SPECIAL);
    const uint64_t kinds = km_random(seed, SPECIAL_KIND), patterns = km_random(seed, SPECIAL_BITS);
    int64_t chosen[KM_ROW] = {};
    int chosen_count = 0;
    for (int64_t i = first; i < first + count; i++) {
        chosen[chosen_count] = i;
        chosen_count += uniform(places, i) < share;
    }
    for (const int64_t *i = chosen; i < chosen + chosen_count; i++) {
        const uint64_t kind = km_random(kinds, *i), random = km_random(patterns, *i);
        const uint64_t bits = (type->exponent_bits ? special_float : special_integer)(type, kind, random);
        km_copy_element(tensor->data, *i, &bits, 0, type->size); // the host is little-endian
    }
}

static void fill_range(const struct km_tensor *tensor, const struct km_fill *fill, uint64_t seed, int64_t first,
                       int count) {
    double values[KM_ROW];
    draw(fill, seed, first, count, values);
    km_round(tensor->type, count, values);
    km_store(tensor, first, count, values);
    if (fill->special)
        plant_special(tensor, fill->special, seed, first, count);
}

static void fill_lone(const struct km_tensor *tensor, const struct km_fill *fill, uint64_t seed) {
    const struct km_shape *shape = &tensor->shape;
    struct km_shape kept = {.rank = shape->rank, .count = 1};
    for (int dim = 0; dim < shape->rank; dim++)
        kept.count *= kept.dims[dim] = fill->lone_dims >> dim & 1 ? shape->dims[dim] : 1;
    km_set_bytes(tensor->data, 0, shape->count * km_types[tensor->type].size);
    for (int64_t i = 0; i < kept.count; i++) {
        const uint64_t places = km_random(km_random(seed, PLACES), i);
        int64_t at[KM_MAX_RANK], index = 0;
        km_coordinates(&kept, i, at);
        for (int dim = 0; dim < shape->rank; dim++) {
            const int64_t size = shape->dims[dim];
            index = index * size + (kept.dims[dim] == size ? at[dim] : (int64_t)(km_random(places, dim) % size));
        }
        fill_range(tensor, fill, seed, index, 1);
    }
}

void km_fill_tensor(const struct km_tensor *tensor, const struct km_fill *fill, uint64_t seed) {
    const int64_t count = tensor->shape.count;
    if (!count)
        return;
    if (fill->lone_dims) {
        fill_lone(tensor, fill, seed);
        return;
    }
#pragma omp parallel for if (count > KM_WORTH_THREADS)
    for (int64_t first = 0; first < count; first += KM_ROW)
        fill_range(tensor, fill, seed, first, km_row_length(first, count));
    for (int i = 0; i < fill->non_finite; i++) {
        const uint64_t place = km_random(km_random(seed, PLACES), i);
        const double value = i % 2 ? NAN : place & 1 ? INFINITY : -INFINITY;
        km_store(tensor, (int64_t)((place >> 1) % count), 1, &value);
    }
}
