// A reference for any op, from a formula for its true values: see docs/ops.md.
#include <math.h>
#include <stdlib.h>

#include "runtime/reference/sums.h"
#include "runtime/validate/fill.h"

// A few sums may all cancel by chance, and then say nothing about the size of their terms.
enum { LEAST_SAMPLES = 16 };

struct formula_reference {
    struct km_problem problem;
    struct km_formula formula;
};

// What one computation works on. Each array has an item for each buffer.
struct work {
    struct km_answers *answers;
    struct km_tensor *other_inputs;
    double *squares;
};

static struct km_fill fill(void *context, enum km_trial trial, int round, size_t index) {
    const struct formula_reference *self = context;
    const struct km_buffer *buffer = &self->problem.manifest->buffers[index];
    double ends[2];
    if (!self->formula.range(self->formula.context, index, ends))
        return km_plan_fill(&self->problem, trial, round, buffer);
    return km_is_float(buffer->type) ? (struct km_fill){.low = ends[0], .high = ends[1]}
                                     : (struct km_fill){.low = ceil(ends[0]), .high = floor(ends[1]), .step = 1};
}

// How many sets of inputs give each output enough values to know their usual size.
static int count_draws(const struct km_manifest *manifest) {
    int64_t fewest = LEAST_SAMPLES;
    for (const struct km_buffer *buffer = manifest->buffers; buffer < manifest->buffers + manifest->buffer_count;
         buffer++)
        fewest = km_is_written(buffer) && buffer->shape.count ? km_min(fewest, buffer->shape.count) : fewest;
    return (int)km_ceil_div(LEAST_SAMPLES, fewest);
}

static bool work_create(const struct km_manifest *manifest, struct work *work) {
    const size_t count = manifest->buffer_count;
    const bool draws_again = count_draws(manifest) > 1;
    *work = (struct work){calloc(count, sizeof *work->answers), calloc(count, sizeof *work->other_inputs),
                          calloc(count, sizeof *work->squares)};
    bool ok = work->answers && work->other_inputs && work->squares;
    for (size_t i = 0; ok && i < count; i++) {
        const struct km_buffer *buffer = &manifest->buffers[i];
        const size_t written = km_is_written(buffer) ? buffer->shape.count : 0;
        const size_t drawn = km_is_read(buffer) && draws_again ? buffer->shape.count : 0;
        double *values = calloc(written + 1, 2 * sizeof *values);
        work->answers[i] = (struct km_answers){values, values ? values + written : nullptr, 0};
        work->other_inputs[i] =
            (struct km_tensor){buffer->type, buffer->shape, calloc(drawn + 1, km_types[buffer->type].size)};
        ok = values && work->other_inputs[i].data;
    }
    return ok;
}

static void work_free(const struct km_manifest *manifest, struct work *work) {
    for (size_t i = 0; work->answers && work->other_inputs && i < manifest->buffer_count; i++) {
        free(work->answers[i].values);
        free(work->other_inputs[i].data);
    }
    free(work->answers);
    free(work->other_inputs);
    free(work->squares);
}

static bool evaluate(const struct formula_reference *self, const struct km_tensor *inputs, struct work *work,
                     struct km_error *error) {
    const struct km_manifest *manifest = self->problem.manifest;
    if (!self->formula.evaluate(self->formula.context, inputs, work->answers, error))
        return false;
    for (size_t i = 0; i < manifest->buffer_count; i++) {
        const double *values = work->answers[i].values;
        for (int64_t at = 0; km_is_written(&manifest->buffers[i]) && at < manifest->buffers[i].shape.count; at++)
            work->squares[i] += isfinite(values[at] * values[at]) ? values[at] * values[at] : 0;
    }
    return true;
}

// Each value is taken for a sum of as many terms as the longest, and as large as itself or else as `usual_size`.
static void emit(const struct km_task *task, const struct km_buffer *output, const struct km_answers *answers,
                 double usual_size) {
    const struct km_problem *problem = task->problem;
    const int64_t count = output->shape.count;
    const double terms = fmax(1, (double)answers->terms);
    struct km_sum_error of_unit_sum = km_accumulator_error(problem);
    of_unit_sum.term_size = 1 / sqrt(terms);
    of_unit_sum.of_product = problem->tf32 && problem->precision == KM_F32 ? KM_TF32_ERROR : 0;
    const double relative = KM_DEVIATIONS * km_allowed_deviation(&of_unit_sum, terms);
#pragma omp parallel for if (count > KM_WORTH_THREADS)
    for (int64_t first = 0; first < count; first += KM_ROW) {
        struct km_row row = {.count = km_row_length(first, count)};
        for (int i = 0; i < row.count; i++) {
            const double value = answers->values[first + i], given = answers->errors[first + i];
            const double radius = !isfinite(value) ? 0
                                  : isnan(given)   ? relative * fmax(fabs(value), usual_size)
                                                   : given;
            row.low[i] = value - radius;
            row.high[i] = value + radius;
        }
        if (output == problem->dst && problem->post_op_count) {
            km_round(problem->precision, row.count, row.low);
            km_round(problem->precision, row.count, row.high);
            km_finish_sums(task, first, &row);
        }
        task->sink->take(task->sink->context, km_index_of(problem, output), first, &row);
    }
}

static bool compute(void *context, enum km_trial trial, const struct km_tensor *inputs, const struct km_sink *sink,
                    struct km_error *error) {
    const struct formula_reference *self = context;
    const struct km_manifest *manifest = self->problem.manifest;
    const int draws = count_draws(manifest);
    struct work work;
    bool ok = work_create(manifest, &work) || km_out_of_memory(error);
    for (int draw = 1; ok && draw < draws; draw++) {
        for (size_t i = 0; i < manifest->buffer_count; i++) {
            const struct km_fill how = fill(context, trial, 0, i);
            if (km_is_read(&manifest->buffers[i]))
                km_fill_tensor(&work.other_inputs[i], &how, km_random(draw, i));
        }
        ok = evaluate(self, work.other_inputs, &work, error);
    }
    ok = ok && evaluate(self, inputs, &work, error);
    for (size_t i = 0; ok && i < manifest->buffer_count; i++) {
        const struct km_buffer *buffer = &manifest->buffers[i];
        if (km_is_written(buffer) && buffer->shape.count)
            emit(&(struct km_task){&self->problem, trial, inputs, sink}, buffer, &work.answers[i],
                 sqrt(work.squares[i] / (double)(draws * buffer->shape.count)));
    }
    work_free(manifest, &work);
    return ok;
}

static const char *dim_name(void *context, size_t index, int dim) {
    static const char *const from_last[] = {"column", "row", "plane"};
    const struct formula_reference *self = context;
    const int rank = self->problem.manifest->buffers[index].shape.rank, after = rank - 1 - dim;
    return rank == 1 ? "element" : after < 3 ? from_last[after] : "slice";
}

static void close_reference(void *context) {
    struct formula_reference *self = context;
    self->formula.close(self->formula.context);
    free(self);
}

bool km_formula_reference(const struct km_manifest *manifest, struct km_formula formula, struct km_reference *reference,
                          struct km_error *error) {
    struct formula_reference *self = malloc(sizeof *self);
    if (self ? !km_problem_read(manifest, &self->problem, error) : !km_out_of_memory(error)) {
        formula.close(formula.context);
        free(self);
        return false;
    }
    self->formula = formula;
    *reference = (struct km_reference){
        self,           1U << KM_EXACT | 1U << KM_DENSE, km_plan_rounds(&self->problem), fill, compute, dim_name,
        close_reference};
    return true;
}
