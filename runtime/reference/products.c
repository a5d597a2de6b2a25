// The register-blocked inner loops of the convolution references.
#ifndef __clang__
#pragma GCC optimize("fp-contract=fast")
#endif

#include "runtime/reference/sums.h"

typedef double lanes __attribute__((vector_size(KM_LANES * sizeof(double)), aligned(sizeof(double)), may_alias));

// Inlined with constant block sizes, so that the accumulators are registers.
#define BLOCK_FUNCTION [[gnu::always_inline]] static inline void
// NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is a name
#define UNROLLED(i, count) _Pragma("GCC unroll 8") for (int i = 0; i < (count); i++)

BLOCK_FUNCTION dot_block(double (*a)[KM_PITCH], int rows, double (*b)[KM_PITCH], int columns, int length, double *sums,
                         int64_t stride) {
    lanes totals[KM_BLOCK][KM_BLOCK] = {};
    for (int k = 0; k < length; k += KM_LANES)
        UNROLLED(i, rows) UNROLLED(j, columns) totals[i][j] += *(lanes *)&a[i][k] * *(lanes *)&b[j][k];
    UNROLLED(i, rows) UNROLLED(j, columns) {
        const lanes t = totals[i][j];
        sums[i * stride + j] += ((t[0] + t[1]) + (t[2] + t[3])) + ((t[4] + t[5]) + (t[6] + t[7]));
    }
}

KM_VECTORISED void km_add_dots(double (*a)[KM_PITCH], int a_count, double (*b)[KM_PITCH], int b_count, int length,
                               double *sums, int stride) {
    for (int i = 0, rows = 0; i < a_count; i += rows) {
        rows = a_count - i >= KM_BLOCK ? KM_BLOCK : 1;
        double *row = sums + (int64_t)i * stride;
        int j = 0;
        for (; rows == KM_BLOCK && j + KM_BLOCK <= b_count; j += KM_BLOCK)
            dot_block(a + i, KM_BLOCK, b + j, KM_BLOCK, length, row + j, stride);
        for (; rows == KM_BLOCK && j < b_count; j++)
            dot_block(a + i, KM_BLOCK, b + j, 1, length, row + j, stride);
        for (; j < b_count; j++)
            dot_block(a + i, 1, b + j, 1, length, row + j, stride);
    }
}

BLOCK_FUNCTION product_block(double (*a)[KM_PITCH], int pixel, int pixels, const double *b, int depth, int64_t width,
                             int column, int vectors, double *const *sums) {
    lanes totals[KM_BLOCK][KM_BLOCK] = {};
    for (int k = 0; k < depth; k++)
        UNROLLED(p, pixels) UNROLLED(v, vectors) totals[p][v] += a[k][pixel + p] * ((lanes *)&b[k * width + column])[v];
    UNROLLED(p, pixels) UNROLLED(v, vectors)((lanes *)&sums[pixel + p][column])[v] += totals[p][v];
}

KM_VECTORISED void km_add_products(double (*a)[KM_PITCH], int pixels, const double *b, int depth, int width,
                                   double *const *sums) {
    for (int column = 0, vectors = 0; column < width; column += vectors * KM_LANES) {
        vectors = width - column >= KM_BLOCK * KM_LANES ? KM_BLOCK : 1;
        int p = 0;
        for (; vectors == KM_BLOCK && p + KM_BLOCK <= pixels; p += KM_BLOCK)
            product_block(a, p, KM_BLOCK, b, depth, width, column, KM_BLOCK, sums);
        for (; vectors == KM_BLOCK && p < pixels; p++)
            product_block(a, p, 1, b, depth, width, column, KM_BLOCK, sums);
        for (; p + KM_BLOCK <= pixels; p += KM_BLOCK)
            product_block(a, p, KM_BLOCK, b, depth, width, column, 1, sums);
        for (; p < pixels; p++)
            product_block(a, p, 1, b, depth, width, column, 1, sums);
    }
}
