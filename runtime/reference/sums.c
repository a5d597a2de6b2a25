#include "runtime/reference/sums.h"

#include <math.h>

// The position across the tap from `at`, or -1.
static inline int64_t across(const struct km_axis *axis, int64_t tap, bool of_wide, int64_t at) {
    const int64_t shift = tap * axis->spacing - axis->pad;
    int64_t other = of_wide ? at - shift : at * axis->stride + shift;
    if (of_wide && axis->stride > 1)
        other = other % axis->stride ? -1 : other / axis->stride;
    return other >= 0 && other < (of_wide ? axis->narrow : axis->wide) ? other : -1;
}

int64_t km_tap_between(const struct km_conv *conv, int64_t wide, int64_t narrow) {
    int64_t tap = 0, place = 1;
    for (const struct km_axis *axis = conv->axes + 3; axis-- > conv->axes;) {
        const int64_t distance = wide % axis->wide + axis->pad - narrow % axis->narrow * axis->stride;
        if (distance < 0 || distance % axis->spacing || distance / axis->spacing >= axis->taps)
            return -1;
        tap += distance / axis->spacing * place;
        place *= axis->taps;
        wide /= axis->wide;
        narrow /= axis->narrow;
    }
    return tap;
}

void km_pair_pixels(const struct km_conv *conv, int64_t tap, bool of_wide, int64_t first, int count,
                    struct km_pairs *pairs) {
    const struct km_axis *d = &conv->axes[0], *h = &conv->axes[1], *w = &conv->axes[2];
    const struct km_shape kernel = {3, {d->taps, h->taps, w->taps}, conv->taps};
    const struct km_shape wide = {4, {conv->images, d->wide, h->wide, w->wide}, 0};
    const struct km_shape narrow = {4, {conv->images, d->narrow, h->narrow, w->narrow}, 0};
    const struct km_shape *here = of_wide ? &wide : &narrow, *there = of_wide ? &narrow : &wide;
    const int64_t wide_image = conv->groups * conv->wide_channels * conv->wide_pixels;
    const int64_t narrow_image = conv->groups * conv->narrow_channels * conv->narrow_pixels;
    int64_t *own = of_wide ? pairs->wide : pairs->narrow, *other = of_wide ? pairs->narrow : pairs->wide;
    int64_t k[KM_MAX_RANK], at[KM_MAX_RANK];
    int found = 0;
    km_coordinates(&kernel, tap, k);
    for (int64_t pixel = first, run = 0; pixel < first + count; pixel += run) {
        km_coordinates(here, pixel, at);
        run = km_min(here->dims[3] - at[3], first + count - pixel);
        const int64_t plane = across(d, k[0], of_wide, at[1]), row = across(h, k[1], of_wide, at[2]);
        if (plane < 0 || row < 0)
            continue;
        const int64_t own_row =
            at[0] * (of_wide ? wide_image : narrow_image) + (at[1] * here->dims[2] + at[2]) * here->dims[3];
        const int64_t other_row =
            at[0] * (of_wide ? narrow_image : wide_image) + (plane * there->dims[2] + row) * there->dims[3];
        for (int64_t column = at[3]; column < at[3] + run; column++) {
            const int64_t other_column = across(w, k[2], of_wide, column);
            own[found] = own_row + column;
            other[found] = other_row + other_column;
            found += other_column >= 0;
        }
    }
    pairs->count = found;
}

KM_VECTORISED static double sum_finite_squares(const double *values, int count) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < count; i++) {
        const double square = values[i] * values[i];
        sum += square < INFINITY ? square : 0;
    }
    return sum;
}

static double root_mean_square(const struct km_tensor *tensor) {
    const int64_t count = tensor->shape.count;
    double sum = 0;
#pragma omp parallel for reduction(+ : sum) if (count > KM_WORTH_THREADS)
    for (int64_t first = 0; first < count; first += KM_ROW) {
        double values[KM_ROW];
        km_load(tensor, first, km_row_length(first, count), values);
        sum += sum_finite_squares(values, km_row_length(first, count));
    }
    return count ? sqrt(sum / (double)count) : 0;
}

static bool is_wider_than_tf32(const struct km_buffer *buffer) {
    return buffer && km_types[buffer->type].size >= 4;
}

struct km_sum_error km_accumulator_error(const struct km_problem *problem) {
    const bool is_single = problem->precision == KM_F32;
    return (struct km_sum_error){.unit = is_single ? 0x1p-24 : 0x1p-53,
                                 .truncates = is_single && (problem->tf32 || km_types[problem->dst->type].size < 4)};
}

struct km_sum_error km_sum_error(const struct km_task *task, const struct km_buffer *a, const struct km_buffer *b,
                                 double length) {
    const struct km_problem *problem = task->problem;
    const bool is_single = problem->precision == KM_F32;
    const bool is_wide = is_wider_than_tf32(a) || is_wider_than_tf32(b);
    const bool is_rounded = problem->tf32 && is_single && is_wide;
    struct km_sum_error error = km_accumulator_error(problem);
    if (task->trial == KM_EXACT || !(km_is_float(a->type) || (b && km_is_float(b->type))))
        return error;
    if (task->trial == KM_LONE) { // products of 16-bit floats are exact
        error.lone = is_rounded ? KM_TF32_ERROR + 0x1p-20 : is_wide ? 16 * error.unit : 0;
        return error;
    }
    error.term_size = root_mean_square(km_input(task, a)) * (b ? root_mean_square(km_input(task, b)) : 1);
    error.of_product = is_rounded ? KM_TF32_ERROR : 0;
    error.full_length = task->trial == KM_EXTREME ? length : 0;
    return error;
}

// Rounding to nearest errs by 0.425 units RMS, so summing in sequence errs by 0.3 * sqrt(n) units of the sum's RMS.
// Truncating every eight terms adds a bias that grows with n.
double km_allowed_deviation(const struct km_sum_error *error, double n) {
    const double units = fmax(4 * 0.3 * sqrt(n), 16) + (error->truncates ? n / 16 : 0);
    return error->term_size * sqrt(n) * (units * error->unit + error->of_product);
}

static void widen(const struct km_sum_error *error, const double *lengths, struct km_row *row) {
    double length = 0, spread = 0;
    for (int i = 0; i < row->count; i++) {
        if (lengths[i] != length)
            spread = KM_DEVIATIONS * km_allowed_deviation(error, length = lengths[i]);
        const double sum = row->low[i], radius = spread + (isfinite(sum) ? error->lone * fabs(sum) : 0);
        row->low[i] = sum - radius;
        row->high[i] = sum + radius;
        row->flags[i] = length < error->full_length ? KM_MAY_BE_NAN : 0;
    }
    row->is_point = false;
}

// Which of Inf and NaN a sum becomes depends on how it is computed, and post-ops can turn either into a number.
static void allow_any_non_finite(const bool *was_finite, struct km_row *row) {
    for (int i = 0; i < row->count; i++) {
        if (was_finite[i])
            continue;
        row->flags[i] = isfinite(row->low[i]) || isfinite(row->high[i]) ? KM_MAY_BE_NAN : KM_ANY_NON_FINITE;
        row->low[i] = row->flags[i] == KM_MAY_BE_NAN ? -INFINITY : NAN;
        row->high[i] = -row->low[i];
    }
}

void km_emit_sums(const struct km_task *task, const struct km_sum_error *error, const struct km_buffer *output,
                  int64_t first, int count, const double *lengths, struct km_row *row) {
    const struct km_problem *problem = task->problem;
    bool was_finite[KM_ROW] = {};
    km_row_of_points(row, count);
    row->signed_zeros = false;
    for (int i = 0; error->full_length && i < count; i++)
        was_finite[i] = isfinite(row->low[i]);
    if (error->term_size || error->lone || error->full_length) {
        widen(error, lengths, row);
        km_round(problem->precision, count, row->high);
        row->is_normal = task->trial == KM_DENSE && output->type == problem->precision;
    }
    km_round(problem->precision, count, row->low);
    km_finish_sums(task, first, row); // which finds nothing to do for a gradient
    if (error->full_length)
        allow_any_non_finite(was_finite, row);
    for (int i = 0; i < count; i++)
        row->flags[i] |= lengths[i] == 0 ? KM_UNREACHED : 0;
    task->sink->take(task->sink->context, km_index_of(problem, output), first, row);
}
