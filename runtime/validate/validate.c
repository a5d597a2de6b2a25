// The trials that a kernel must pass: see docs/validation.md.
#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "runtime/validate/bytes.h"
#include "runtime/validate/compare.h"
#include "runtime/validate/fill.h"
#include "runtime/validate/rig.h"

enum { SMALL_BYTES = 1 << 16, SMALL_ROUNDS = 4, SMALL_RETRIES = 96, LARGE_RETRIES = 6 };

// Over all trials, at least this share of one run's elements must be expected to be neither zero nor saturated.
static constexpr double LEAST_TELLING_SHARE = 0.02;

struct validation {
    struct km_rig *rig;
    const struct km_reference *reference;
    struct km_tally *tallies; // per thread, per buffer
    int64_t reached, telling;
    struct km_error *error;
};

static void take_row(void *context, size_t buffer, int64_t first, struct km_row *row) {
    const struct validation *validation = context;
    const struct km_rig *rig = validation->rig;
    km_tally_row(&validation->tallies[omp_get_thread_num() * rig->manifest->buffer_count + buffer],
                 &rig->storage[buffer].output, first, row);
}

static bool compare(struct validation *validation, enum km_trial trial) {
    const struct km_manifest *manifest = validation->rig->manifest;
    const struct km_reference *reference = validation->reference;
    const struct km_sink sink = {take_row, validation};
    const size_t count = manifest->buffer_count, threads = omp_get_max_threads();
    memset(validation->tallies, 0, threads * count * sizeof *validation->tallies);
    if (!reference->compute(reference->context, trial, validation->rig->inputs, &sink, validation->error))
        return false;
    validation->reached = 0;
    for (size_t i = 0; i < count; i++) {
        const struct km_buffer *buffer = &manifest->buffers[i];
        struct km_tally *tally = &validation->tallies[i];
        const char *names[KM_MAX_RANK];
        if (!km_is_written(buffer))
            continue;
        for (size_t thread = 1; thread < threads; thread++)
            km_tally_merge(tally, tally + thread * count, buffer->shape.rank);
        for (int dim = 0; dim < buffer->shape.rank; dim++)
            names[dim] = reference->dim_name(reference->context, i, dim);
        if (!km_tally_judge(tally, buffer, names, validation->error))
            return false;
        validation->reached += tally->reached;
        validation->telling += tally->telling;
    }
    return true;
}

void km_draw_input(const struct km_reference *reference, struct km_draw draw, size_t buffer,
                   const struct km_tensor *tensor) {
    const struct km_fill fill = reference->fill(reference->context, draw.trial, draw.round, buffer);
    km_fill_tensor(tensor, &fill, km_random(km_random(draw.trial, draw.round), buffer));
}

void km_append_draw(struct km_error *error, struct km_draw draw) {
    static const char *const names[] = {"exact", "lone products", "sparse", "extreme", "dense"};
    km_append(error, "\ninputs: %s, round %d", names[draw.trial], draw.round + 1);
}

static void fill_inputs(struct km_rig *rig, const struct km_reference *reference, struct km_draw draw) {
    km_rig_enter(rig, KM_CHECKING);
    rig->observer.draw(rig->observer.context, draw);
    for (size_t i = 0; i < rig->manifest->buffer_count; i++)
        if (km_is_read(&rig->manifest->buffers[i]))
            km_draw_input(reference, draw, i, &rig->inputs[i]);
}

static bool run_trial(struct validation *validation, enum km_trial trial, int round) {
    const struct km_draw draw = {trial, round};
    struct km_rig *rig = validation->rig;
    fill_inputs(rig, validation->reference, draw);
    if (km_rig_run(rig, trial == KM_EXTREME ? KM_OTHER_POISON : KM_POISON, KM_SEND_INPUTS, validation->error) &&
        compare(validation, trial))
        return true;
    km_append_draw(validation->error, draw);
    return false;
}

// The poison in a view's gaps changes between runs, so this looks at the elements alone.
static uint64_t hash_outputs(const struct km_rig *rig) {
    uint64_t hash = 0;
    for (size_t i = 0; i < rig->manifest->buffer_count; i++) {
        const struct km_tensor *output = &rig->storage[i].output;
        if (output->data)
            hash = km_random(hash, km_hash_bytes(output->data, output->shape.count * km_types[output->type].size));
    }
    return hash;
}

static bool repeats_itself(struct validation *validation) {
    struct km_rig *rig = validation->rig;
    const uint64_t first = hash_outputs(rig);
    return km_rig_run(rig, KM_OTHER_POISON, KM_INPUTS_SENT, validation->error) &&
           (!rig->manifest->deterministic || hash_outputs(rig) == first ||
            km_fail(validation->error, KM_KERNEL_FAULT,
                    "a second run on the same inputs gave different bits: a race, or a use of what outputs or "
                    "scratch held before"));
}

static bool is_convincing(const struct validation *validation) {
    return (double)validation->telling >= LEAST_TELLING_SHARE * (double)validation->reached;
}

static bool run_trials(struct validation *validation, unsigned trials) {
    const struct km_manifest *manifest = validation->rig->manifest;
    size_t bytes = 0;
    for (size_t i = 0; i < manifest->buffer_count; i++)
        bytes += manifest->buffers[i].role == KM_SCRATCH ? 0 : manifest->buffers[i].bytes;
    const bool is_small = bytes <= SMALL_BYTES;
    // A small tensor needs several rounds to meet the rarer values.
    const int rare = is_small ? SMALL_ROUNDS : 1, usual = validation->reference->rounds;
    const int rounds[] = {
        [KM_EXACT] = usual, [KM_LONE] = rare, [KM_SPARSE] = 1, [KM_EXTREME] = rare, [KM_DENSE] = usual};
    for (enum km_trial trial = 0; trial < KM_TRIAL_COUNT; trial++)
        for (int round = 0; trials >> trial & 1 && round < rounds[trial]; round++)
            if (!run_trial(validation, trial, round))
                return false;
    int round = 1;
    for (; !is_convincing(validation) && round <= (is_small ? SMALL_RETRIES : LARGE_RETRIES); round++)
        if (!run_trial(validation, KM_EXACT, round) || !run_trial(validation, KM_DENSE, round))
            return false;
    if (!is_convincing(validation))
        return km_fail(validation->error, KM_INCONCLUSIVE,
                       "inconclusive: the results match, but on every input tried almost all are zero or saturated");
    return repeats_itself(validation);
}

bool km_validate(struct km_rig *rig, const struct km_reference *reference, unsigned trials, struct km_error *error) {
    const size_t size = omp_get_max_threads() * rig->manifest->buffer_count * sizeof(struct km_tally);
    struct validation validation = {rig, reference, aligned_alloc(_Alignof(struct km_tally), size), .error = error};
    const bool ok = validation.tallies ? run_trials(&validation, trials & reference->trials) : km_out_of_memory(error);
    free(validation.tallies);
    return ok;
}

// No order of summation rounds in the exact trial, so right kernels nearly always agree to the bit. The reference
// judges those that do not.
bool km_screen(struct km_rig *rig, const struct km_reference *reference, bool has_inputs, uint64_t *hash,
               struct km_error *error) {
    if (*hash) {
        if (!has_inputs)
            fill_inputs(rig, reference, (struct km_draw){KM_EXACT, 0});
        if (!km_rig_run(rig, KM_POISON, has_inputs ? KM_INPUTS_TRUSTED : KM_SEND_INPUTS, error))
            return false;
        if (hash_outputs(rig) == *hash)
            return true;
    }
    const bool ok = km_validate(rig, reference, 1U << KM_EXACT, error);
    *hash = hash_outputs(rig);
    return ok;
}
