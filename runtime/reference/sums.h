// What the two convolution references share: geometry, products in float64, and the error allowed in a sum.
#ifndef KERNMINT_REFERENCE_SUMS_H
#define KERNMINT_REFERENCE_SUMS_H

#include "runtime/reference/compute.h"

// Pixels are numbered row-major over d, h and w, and go on through the images.
struct km_pairs {
    int count;
    int64_t wide[KM_ROW], narrow[KM_ROW]; // indices of the pixels' first channel
};

// The pairs of pixels that `tap` joins, for up to KM_ROW consecutive pixels of the wide or of the narrow tensor.
void km_pair_pixels(const struct km_conv *conv, int64_t tap, bool of_wide, int64_t first, int count,
                    struct km_pairs *pairs);

// The tap that joins two pixels of one image, or -1.
int64_t km_tap_between(const struct km_conv *conv, int64_t wide, int64_t narrow);

// Rows of operands are a little longer than KM_ROW, so that they do not fall in the same cache sets.
enum { KM_LANES = 8, KM_BLOCK = 4, KM_PITCH = KM_ROW + KM_LANES };

// sums[i * stride + j] += the dot product of rows a[i] and b[j]. `length` is a multiple of KM_LANES.
void km_add_dots(double (*a)[KM_PITCH], int a_count, double (*b)[KM_PITCH], int b_count, int length, double *sums,
                 int stride);

// sums[p][j] += the sum over k of a[k][p] * b[k * width + j]. `width` is a multiple of KM_LANES.
void km_add_products(double (*a)[KM_PITCH], int pixels, const double *b, int depth, int width, double *const *sums);

#define KM_TF32_ERROR 0x1p-9 // of a product whose operands are both cut to ten bits of fraction

// How far a kernel's sums may be from the true ones.
struct km_sum_error {
    double term_size;   // the RMS of one product; 0 if sums are exact
    double lone;        // if not 0, the relative error of a sum that has one product
    double unit;        // half an ulp of 1 in the accumulator
    double of_product;  // relative error from rounding the operands
    bool truncates;     // the accumulator may, as a tensor core's does
    double full_length; // if not 0: inputs hold Inf or NaN, and a sum of fewer terms may multiply one by padding
};

// Only `unit` and `truncates`.
struct km_sum_error km_accumulator_error(const struct km_problem *problem);

// The largest RMS error allowed in a sum of n random terms, whose own RMS is term_size * sqrt(n).
double km_allowed_deviation(const struct km_sum_error *error, double n);

// For sums of up to `length` products of elements of a and b, or of elements of a alone if b is nullptr.
struct km_sum_error km_sum_error(const struct km_task *task, const struct km_buffer *a, const struct km_buffer *b,
                                 double length);

// Hands the sink the results of the `count` true sums in row->low, which have lengths[i] terms each.
void km_emit_sums(const struct km_task *task, const struct km_sum_error *error, const struct km_buffer *output,
                  int64_t first, int count, const double *lengths, struct km_row *row);

#endif
