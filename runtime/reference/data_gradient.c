// wide[n, c, x] = sum over c' and k of narrow[n, c', y] * weights[c', c, k]: conv_bwd_data and deconv.
#include <omp.h>
#include <stdlib.h>

#include "runtime/reference/sums.h"

// A piece of work is up to KM_ROW pixels of one image by WIDTH channels. It takes DEPTH narrow channels at a time.
enum { WIDTH = 128, DEPTH = 128 };
// With this many taps for each narrow pixel, trying the pixels is shorter than trying the taps.
enum { FEW_PIXELS = 32 };

struct workspace {
    alignas(64) double narrow[DEPTH][KM_PITCH], sums[KM_ROW * (WIDTH + KM_LANES)];
    struct km_pairs pairs;
};

static int padded_width(const struct km_conv *conv) {
    return (int)km_ceil_div(km_min(WIDTH, conv->wide_channels), KM_LANES) * KM_LANES;
}

// Packed weights are [group][block of wide channels][tap][narrow channel][padded width].
static int64_t packed_row(const struct km_conv *conv, int64_t group, int64_t block, int64_t tap, int64_t narrow) {
    const int64_t blocks = km_ceil_div(conv->wide_channels, WIDTH);
    return (((group * blocks + block) * conv->taps + tap) * conv->narrow_channels + narrow) * padded_width(conv);
}

static double *pack_weights(const struct km_task *task) {
    const struct km_conv *conv = &task->problem->conv;
    const bool wide_first = task->problem->op == KM_DECONV;
    const int64_t wide_stride = conv->taps * (wide_first ? conv->narrow_channels : 1);
    const int64_t narrow_stride = conv->taps * (wide_first ? 1 : conv->wide_channels);
    const int64_t per_group = conv->weights->shape.count / conv->groups;
    double *packed = aligned_alloc(KM_LANES * sizeof(double), packed_row(conv, conv->groups, 0, 0, 0) * sizeof(double));
    int64_t indices[WIDTH];
    if (!packed)
        return nullptr;
    for (int i = 0; i < WIDTH; i++)
        indices[i] = i * wide_stride;
#pragma omp parallel for collapse(2) if (conv->weights->shape.count > KM_WORTH_THREADS)
    for (int64_t group = 0; group < conv->groups; group++) {
        for (int64_t narrow = 0; narrow < conv->narrow_channels; narrow++) {
            for (int64_t wide = 0; wide < conv->wide_channels; wide += WIDTH) {
                for (int64_t tap = 0; tap < conv->taps; tap++) {
                    double *row = packed + packed_row(conv, group, wide / WIDTH, tap, narrow);
                    memset(row, 0, padded_width(conv) * sizeof *row);
                    km_gather(km_input(task, conv->weights),
                              group * per_group + narrow * narrow_stride + wide * wide_stride + tap, indices,
                              (int)km_min(WIDTH, conv->wide_channels - wide), row);
                }
            }
        }
    }
    return packed;
}

static void gather_channel(const struct km_task *task, int64_t channel, const struct km_pairs *pairs, double *values) {
    const struct km_problem *problem = task->problem;
    const struct km_buffer *zero_points = problem->src_zero_point.buffer;
    km_gather(km_input(task, problem->conv.narrow), channel * problem->conv.narrow_pixels, pairs->narrow, pairs->count,
              values);
    if (!zero_points)
        return;
    double zero_point = 0;
    km_load(km_input(task, zero_points), zero_points->mask ? channel : 0, 1, &zero_point);
    for (int i = 0; i < pairs->count; i++)
        values[i] -= zero_point;
}

struct piece {
    int64_t group, block, first; // `first` is the index of its first pixel's first channel
    int64_t pitch;               // of the pixels in the workspace's sums
    double lengths[KM_ROW];
};

// Adds one tap's products for the pairs of pixels in the workspace.
static void add_tap(const struct km_task *task, const double *weights, int64_t tap, struct piece *piece,
                    struct workspace *work) {
    const struct km_conv *conv = &task->problem->conv;
    const struct km_pairs *pairs = &work->pairs;
    double *sums[KM_ROW];
    for (int i = 0; i < pairs->count; i++) {
        const int64_t place = pairs->wide[i] - piece->first;
        sums[i] = work->sums + place * piece->pitch;
        piece->lengths[place] += (double)conv->narrow_channels;
    }
    for (int64_t narrow = 0; pairs->count && narrow < conv->narrow_channels; narrow += DEPTH) {
        const int depth = (int)km_min(DEPTH, conv->narrow_channels - narrow);
        for (int i = 0; i < depth; i++)
            gather_channel(task, piece->group * conv->narrow_channels + narrow + i, pairs, work->narrow[i]);
        km_add_products(work->narrow, pairs->count, weights + packed_row(conv, piece->group, piece->block, tap, narrow),
                        depth, padded_width(conv), sums);
    }
}

// `at` is the group, the block of channels, the image and the row of pixels.
static void emit_piece(const struct km_task *task, const struct km_sum_error *error, const double *weights,
                       const int64_t *at, struct workspace *work) {
    const struct km_conv *conv = &task->problem->conv;
    const int64_t group = at[0], block = at[1], image = at[2], pixel = at[3] * KM_ROW;
    const int64_t first_of_image = image * conv->groups * conv->wide_channels * conv->wide_pixels;
    const int count = km_row_length(pixel, conv->wide_pixels);
    const int64_t pitch = padded_width(conv) | KM_LANES; // an odd number of cache lines
    struct piece piece = {.group = group, .block = block, .first = first_of_image + pixel, .pitch = pitch};
    memset(work->sums, 0, count * pitch * sizeof(double));
    if (conv->taps <= FEW_PIXELS * conv->narrow_pixels) {
        for (int64_t tap = 0; tap < conv->taps; tap++) {
            km_pair_pixels(conv, tap, true, image * conv->wide_pixels + pixel, count, &work->pairs);
            add_tap(task, weights, tap, &piece, work);
        }
    } else {
        for (int64_t pair = 0; pair < count * conv->narrow_pixels; pair++) {
            const int64_t place = pair % count, narrow = pair / count;
            const int64_t tap = km_tap_between(conv, pixel + place, narrow);
            work->pairs.count = tap >= 0;
            work->pairs.wide[0] = piece.first + place;
            work->pairs.narrow[0] = image * conv->groups * conv->narrow_channels * conv->narrow_pixels + narrow;
            add_tap(task, weights, tap, &piece, work);
        }
    }
    for (int64_t c = 0; c < km_min(WIDTH, conv->wide_channels - block * WIDTH); c++) {
        const int64_t channel = group * conv->wide_channels + block * WIDTH + c;
        struct km_row row;
        for (int i = 0; i < count; i++)
            row.low[i] = work->sums[i * pitch + c];
        km_emit_sums(task, error, conv->wide, first_of_image + channel * conv->wide_pixels + pixel, count,
                     piece.lengths, &row);
    }
}

bool km_compute_data_gradient(const struct km_task *task) {
    const struct km_conv *conv = &task->problem->conv;
    const struct km_shape pieces = {.rank = 4,
                                    .dims = {conv->groups, km_ceil_div(conv->wide_channels, WIDTH), conv->images,
                                             km_ceil_div(conv->wide_pixels, KM_ROW)}};
    const struct km_sum_error error =
        km_sum_error(task, conv->narrow, conv->weights, (double)(conv->narrow_channels * conv->taps));
    double *weights = pack_weights(task);
    struct workspace *work = aligned_alloc(_Alignof(struct workspace), omp_get_max_threads() * sizeof *work);
    const bool ok = weights && work;
    if (ok) {
#pragma omp parallel for schedule(dynamic) if (conv->wide->shape.count > KM_WORTH_THREADS / conv->taps)
        for (int64_t piece = 0; piece < pieces.dims[0] * pieces.dims[1] * pieces.dims[2] * pieces.dims[3]; piece++) {
            int64_t at[KM_MAX_RANK];
            km_coordinates(&pieces, piece, at);
            emit_piece(task, &error, weights, at, &work[omp_get_thread_num()]);
        }
    }
    free(work);
    free(weights);
    return ok;
}
