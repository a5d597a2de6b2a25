#include "cli/results.h"

#include <omp.h>
#include <stdlib.h>

#include "cli/progress.h"
#include "cli/report.h"
#include "cli/testbed.h"

enum { WINDOW = MOST_WORKERS }; // at most this many results wait for an earlier one

static constexpr double RETRY_SECONDS = 0.05;
static constexpr double PROGRESS_SECONDS = 1.0;

struct run {
    const struct options *options;
    bool timed;
    bool times_a_cpu; // so generating the next kernel would disturb a timing
    struct listener listener;
    struct testbed testbed;
    struct result results[WINDOW];
    size_t started, reported, failures;
    size_t kernels_seen; // those of other shards too
    size_t problems_seen, last_problem;
    double start_time;
};

// A problem may give several kernels, so their number is not known beforehand.
static void show_progress(const struct run *run) {
    const struct candidates *candidates = &run->testbed.candidates;
    const size_t inputs = run->options->manifests.count + generator_problem_count(candidates->generator);
    const double begun = (double)(candidates->next_manifest + run->problems_seen) / (double)inputs;
    char *text =
        string_format("%zu done, %zu failed, %.0f s", run->reported, run->failures, omp_get_wtime() - run->start_time);
    progress_show(begun * (double)run->reported / (double)run->started, text);
    free(text);
}

static void finish_one(struct run *run, double seconds) {
    show_progress(run);
    const struct km_outcome *outcome = km_pool_wait(run->testbed.pool, omp_get_wtime() + seconds);
    for (struct result *result = run->results; result < run->results + WINDOW; result++)
        result->is_done |= &result->outcome == outcome;
}

static enum status submit(struct run *run, struct result *result) {
    const struct options *options = run->options;
    struct generated_kernel *kernel = &result->candidate.kernel;
    char *emulated = result->emulated ? generator_emulate(run->testbed.candidates.generator, kernel->source) : nullptr;
    if (result->emulated && !emulated)
        return STATUS_BAD_INPUT;
    if (options->keep_dir)
        result->kept = string_format("%s/%s.%s", options->keep_dir, kernel->name, kernel->target);
    struct km_job job = testbed_job(&run->testbed, result);
    job.time = run->timed;
    run->times_a_cpu |= run->timed && result->device->kind != KM_GPU;
    job.source = emulated ? emulated : job.source;
    const double timeout = testbed_timeout(&run->testbed, &result->candidate.manifest);
    result->is_done = !km_pool_submit(run->testbed.pool, &job, timeout, &result->outcome);
    free(emulated);
    return STATUS_OK;
}

static enum status start(struct run *run, struct result *result) {
    result->is_done = true;
    return testbed_place(&run->testbed, result) ? submit(run, result) : STATUS_OK;
}

void result_free(struct result *result) {
    candidate_free(&result->candidate);
    free(result->reason);
    free(result->kept);
}

static void report_finished(struct run *run) {
    for (; run->reported < run->started && run->results[run->reported % WINDOW].is_done; run->reported++) {
        struct result *result = &run->results[run->reported % WINDOW];
        testbed_judge(&run->testbed, result);
        run->failures += result->verdict == FAIL;
        progress_clear();
        if (run->options->json)
            print_json_result(result, run->timed);
        run->listener.take(run->listener.context, result);
        fflush(stdout);
        result_free(result);
    }
}

// Kernels are dealt to the shards in turn.
static bool next_of_shard(struct run *run, struct candidate *candidate, enum status *status) {
    const struct shard *shard = &run->options->shard;
    while (candidates_next(&run->testbed.candidates, candidate, status)) {
        if (!candidate->path) {
            run->problems_seen += !run->problems_seen || candidate->kernel.index != run->last_problem;
            run->last_problem = candidate->kernel.index;
        }
        if (!shard->count || run->kernels_seen++ % shard->count == shard->number - 1)
            return true;
        candidate_free(candidate);
    }
    return false;
}

static enum status run_all(struct run *run) {
    enum status status = STATUS_OK;
    for (bool has_more = true; has_more || run->reported < run->started; report_finished(run)) {
        if (!has_more || km_pool_busy(run->testbed.pool) == run->testbed.workers ||
            run->started - run->reported == WINDOW) {
            finish_one(run, PROGRESS_SECONDS);
            continue;
        }
        if (run->times_a_cpu && !km_pool_defer_timings(run->testbed.pool)) {
            finish_one(run, RETRY_SECONDS);
            continue;
        }
        struct result *result = &run->results[run->started % WINDOW];
        *result = (struct result){};
        has_more = next_of_shard(run, &result->candidate, &status);
        if (has_more && (status = start(run, result))) {
            candidate_free(&result->candidate);
            has_more = false;
        }
        run->started += has_more;
        km_pool_allow_timings(run->testbed.pool);
    }
    return status;
}

enum status run_kernels(const struct options *options, bool timed, struct listener listener) {
    struct run *run = must(calloc(1, sizeof *run));
    run->options = options;
    run->timed = timed;
    run->listener = listener;
    run->start_time = omp_get_wtime();
    enum status status = testbed_open(options, options->jobs ? options->jobs : 1, &run->testbed);
    status = status ? status : run_all(run);
    if (!status && run->kernels_seen && !run->started)
        complain(STATUS_OK, "kernmint: this shard is empty, since there are fewer kernels than shards");
    else if (!status)
        status = testbed_status(&run->testbed);
    testbed_close(&run->testbed);
    free(run);
    return status;
}
