// Elementwise arithmetic on rows of ranges. A result holds every value that a right kernel can give for operands in
// their ranges, so an error that tips a later comparison or rounding is allowed for, and nothing more is.
// `precision` is the type that each step is rounded to: f32 or f64.
#ifndef KERNMINT_REFERENCE_ARITHMETIC_H
#define KERNMINT_REFERENCE_ARITHMETIC_H

#include "runtime/reference.h"

enum km_alg { KM_ADD, KM_SUB, KM_MUL, KM_DIV, KM_MIN, KM_MAX, KM_GE, KM_GT, KM_LE, KM_LT, KM_EQ, KM_NE, KM_PRELU };

bool km_alg_named(const char *name, enum km_alg *alg);

// Makes the row exactly its first `count` low values.
void km_row_of_points(struct km_row *row, int count);
void km_row_constant(struct km_row *row, int count, double value);

// a = a ALG b
void km_combine(struct km_row *a, enum km_alg alg, const struct km_row *b, enum km_type precision);

struct km_function;

// nullptr if there is none of that name.
const struct km_function *km_function_named(const char *name);

void km_apply(struct km_row *row, const struct km_function *function, double alpha, double beta,
              enum km_type precision);

// For the two functions above. An empty row is then widened to hold each sample of a result.
void km_row_empty(struct km_row *row, int count);
void km_row_include(struct km_row *row, const double *samples);
// The samples at which a function that is monotone on each side of `pivot` takes its extremes, NaN included.
enum { KM_SAMPLES = 4 };
void km_row_sample(const struct km_row *row, int which, const double *pivot, double *samples);

#endif
