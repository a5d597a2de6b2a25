// diff_weights[oc, ic, k] = sum over n and y of diff_dst[n, oc, y] * src[n, ic, x], and diff_bias.
#include <omp.h>
#include <stdlib.h>

#include "runtime/reference/sums.h"

enum { CHANNELS = 128 }; // a piece of work is this many by this many channels of one tap, over some of the pixels

struct workspace {
    alignas(64) double narrow[CHANNELS][KM_PITCH], wide[CHANNELS][KM_PITCH], sums[CHANNELS][CHANNELS];
    struct km_pairs pairs;
};

static void gather_channels(const struct km_tensor *tensor, int64_t channel, int count, int64_t pixels,
                            const int64_t *indices, int length, double (*rows)[KM_PITCH]) {
    for (int i = 0; i < count; i++) {
        km_gather(tensor, (channel + i) * pixels, indices, length, rows[i]);
        memset(rows[i] + length, 0, KM_LANES * sizeof(double));
    }
}

// `at` is the group, the two blocks of channels, the share of the pixels and the tap.
static void add_piece(const struct km_task *task, const int64_t *at, int64_t share, struct workspace *work,
                      double *totals, double *lengths) {
    const struct km_conv *conv = &task->problem->conv;
    const int64_t group = at[0], oc = at[1] * CHANNELS, ic = at[2] * CHANNELS, tap = at[4];
    const int rows = (int)km_min(CHANNELS, conv->narrow_channels - oc);
    const int columns = (int)km_min(CHANNELS, conv->wide_channels - ic);
    const int64_t end = km_min((at[3] + 1) * share, conv->images * conv->narrow_pixels);
    struct km_pairs *pairs = &work->pairs;
    double length = 0;
    memset(work->sums, 0, rows * sizeof *work->sums);
    for (int64_t pixel = at[3] * share; pixel < end; pixel += KM_ROW) {
        km_pair_pixels(conv, tap, false, pixel, km_row_length(pixel, end), pairs);
        gather_channels(km_input(task, conv->narrow), group * conv->narrow_channels + oc, rows, conv->narrow_pixels,
                        pairs->narrow, pairs->count, work->narrow);
        gather_channels(km_input(task, conv->wide), group * conv->wide_channels + ic, columns, conv->wide_pixels,
                        pairs->wide, pairs->count, work->wide);
        km_add_dots(work->narrow, rows, work->wide, columns, (int)km_ceil_div(pairs->count, KM_LANES) * KM_LANES,
                    work->sums[0], CHANNELS);
        length += pairs->count;
    }
#pragma omp critical(weight_gradient)
    {
        lengths[tap] += group == 0 && oc == 0 && ic == 0 ? length : 0;
        for (int i = 0; i < rows; i++)
            for (int j = 0; j < columns; j++)
                totals[((tap * conv->groups + group) * conv->narrow_channels + oc + i) * conv->wide_channels + ic +
                       j] += work->sums[i][j];
    }
}

// `totals` has the taps outermost.
static void emit_weights(const struct km_task *task, const double *totals, const double *tap_lengths) {
    const struct km_conv *conv = &task->problem->conv;
    const int64_t count = conv->weights->shape.count, per_tap = count / conv->taps;
    const struct km_sum_error error =
        km_sum_error(task, conv->narrow, conv->wide, (double)(conv->images * conv->narrow_pixels));
#pragma omp parallel for if (count > KM_WORTH_THREADS)
    for (int64_t first = 0; first < count; first += KM_ROW) {
        struct km_row row;
        double lengths[KM_ROW];
        for (int i = 0; i < km_row_length(first, count); i++) {
            const int64_t tap = (first + i) % conv->taps;
            row.low[i] = totals[tap * per_tap + (first + i) / conv->taps];
            lengths[i] = tap_lengths[tap];
        }
        km_emit_sums(task, &error, conv->weights, first, km_row_length(first, count), lengths, &row);
    }
}

static void emit_bias(const struct km_task *task) {
    const struct km_conv *conv = &task->problem->conv;
    const int64_t channels = conv->bias->shape.count, pixels = conv->narrow_pixels;
    const double length = (double)(conv->images * pixels);
    const struct km_sum_error error = km_sum_error(task, conv->narrow, nullptr, length);
#pragma omp parallel for if (conv->narrow->shape.count > KM_WORTH_THREADS)
    for (int64_t channel = 0; channel < channels; channel++) {
        struct km_row row;
        double sum = 0;
        for (int64_t image = 0; image < conv->images; image++) {
            for (int64_t pixel = 0; pixel < pixels; pixel += KM_ROW) {
                const int count = km_row_length(pixel, pixels);
                km_load(km_input(task, conv->narrow), (image * channels + channel) * pixels + pixel, count, row.low);
#pragma omp simd reduction(+ : sum)
                for (int i = 0; i < count; i++)
                    sum += row.low[i];
            }
        }
        row.low[0] = sum;
        km_emit_sums(task, &error, conv->bias, channel, 1, &length, &row);
    }
}

bool km_compute_weight_gradient(const struct km_task *task) {
    const struct km_conv *conv = &task->problem->conv;
    const int threads = omp_get_max_threads();
    const int64_t pixels = conv->images * conv->narrow_pixels;
    struct km_shape pieces = {.rank = 5,
                              .dims = {conv->groups, km_ceil_div(conv->narrow_channels, CHANNELS),
                                       km_ceil_div(conv->wide_channels, CHANNELS), 1, conv->taps}};
    const int64_t blocks = pieces.dims[0] * pieces.dims[1] * pieces.dims[2] * pieces.dims[4];
    const int64_t share = KM_ROW * (1 + pixels / KM_ROW / km_ceil_div(8L * threads, blocks));
    pieces.dims[3] = km_ceil_div(pixels, share);

    double *totals = calloc(conv->weights->shape.count, sizeof *totals), *lengths = calloc(conv->taps, sizeof *lengths);
    struct workspace *work = aligned_alloc(_Alignof(struct workspace), threads * sizeof *work);
    const bool ok = totals && lengths && work;
    if (ok) {
#pragma omp parallel for schedule(dynamic) if (conv->narrow->shape.count > KM_WORTH_THREADS / conv->taps)
        for (int64_t piece = 0; piece < blocks * pieces.dims[3]; piece++) {
            int64_t at[KM_MAX_RANK];
            km_coordinates(&pieces, piece, at);
            add_piece(task, at, share, &work[omp_get_thread_num()], totals, lengths);
        }
        emit_weights(task, totals, lengths);
        if (conv->bias)
            emit_bias(task);
    }
    free(work);
    free(lengths);
    free(totals);
    return ok;
}
