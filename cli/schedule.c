// A worker stays with one kernel, whose inputs it keeps on the device. When none is waiting, it takes up one that had
// to give way, or else helps with another.
#include "cli/schedule.h"

#include <omp.h>
#include <stdlib.h>

#include "cli/progress.h"

enum { LEAST_TRIALS = 8 };   // before a kernel gives way to those that wait
enum { PROOF_OPENINGS = 6 }; // how many times as long as the first trial a proof takes

struct slot {
    struct entrant *entrant; // of its latest trial
    bool is_busy;
    struct trial trial;
    struct km_outcome outcome;
    double started;
};

struct schedule {
    struct testbed *testbed;
    const struct entrants *entrants;
    const char *path;
    double started, deadline;
    struct slot *slots; // one per worker
    size_t reported, trials;
    enum status status;
};

// Of the entrants that are not done, those from one stage to another.
static size_t count_at(const struct schedule *schedule, enum stage first, enum stage last) {
    size_t count = 0;
    for (size_t i = schedule->reported; i < schedule->entrants->count; i++) {
        const struct entrant *entrant = schedule->entrants->items[i];
        count += !entrant->result.is_done && entrant->contest.stage >= first && entrant->contest.stage <= last;
    }
    return count;
}

// When to stop searching, so that the last trial, a rematch and a proof end by `end`.
static double last_start(const struct entrant *entrant, double end) {
    const double trial = entrant->searching / (double)entrant->contest.search.timing_count;
    return end -
           fmin(PROOF_OPENINGS * entrant->opening + (2 * REMATCH_ROUNDS + 1) * trial, (end - entrant->started) / 2);
}

static bool has_time_to_search(const struct schedule *schedule, const struct entrant *entrant) {
    return omp_get_wtime() <= last_start(entrant, schedule->deadline);
}

static bool must_stop(const struct schedule *schedule, const struct entrant *entrant) {
    return !has_time_to_search(schedule, entrant) ||
           (omp_get_wtime() > last_start(entrant, entrant->share_end) &&
            entrant->contest.search.timing_count > LEAST_TRIALS &&
            count_at(schedule, WAITING, WAITING) > count_at(schedule, REMATCH, PROOF));
}

static void save(struct schedule *schedule, struct entrant *entrant) {
    struct result *result = &entrant->result;
    if (contest_has_result(&entrant->contest) && !schedule->status)
        schedule->status = contest_save(&entrant->contest, schedule->path, result->device->name);
    else if (!result->outcome.error.cause)
        result->candidate.kernel.skip = must(strdup("the budget ran out"));
}

static void end_contest(struct schedule *schedule, struct entrant *entrant) {
    save(schedule, entrant);
    entrant->is_resting = entrant->contest.is_cut && has_time_to_search(schedule, entrant);
    entrant->result.is_done = !entrant->is_resting;
}

static void end_trial(struct schedule *schedule, struct slot *slot) {
    struct entrant *entrant = slot->entrant;
    const struct km_error *error = &slot->outcome.error;
    const enum stage stage = entrant->contest.stage;
    const double seconds = omp_get_wtime() - slot->started;
    entrant->opening += stage == OPENING ? seconds : 0;
    entrant->searching += stage == SEARCHING && !error->cause ? seconds : 0;
    if (error->cause && stage == OPENING && !entrant->contest.recorded) {
        entrant->result.outcome = slot->outcome;
    } else if (error->cause && stage == OPENING) {
        km_set_error(&entrant->result.outcome.error, error->cause == KM_BUILD_FAILED ? KM_KERNEL_FAULT : error->cause,
                     "with its entry, %s: %s", slot->trial.choice, error->message);
    } else if (error->cause) {
        entrant->failures++;
        complain(STATUS_OK, "%s: left out %s: %s%.*s", entrant->result.candidate.kernel.name, slot->trial.choice,
                 error->cause == KM_BUILD_FAILED ? "does not build: " : "", (int)strcspn(error->message, "\n"),
                 error->message);
    }
    contest_take(&entrant->contest, &slot->trial, &slot->outcome);
    trial_free(&slot->trial);
    slot->is_busy = false;
    schedule->trials++;
}

// A candidate that takes many times as long as the first trial, reference and all, is not worth the wait. One that
// hangs should also be found out within the budget, or every run would end on it.
static double timeout_of(const struct schedule *schedule, const struct entrant *entrant) {
    const double usual = testbed_timeout(schedule->testbed, &entrant->result.candidate.manifest);
    if (schedule->testbed->options->timeout_seconds || entrant->contest.stage != SEARCHING)
        return usual;
    const double ample = 10 + 4 * entrant->opening, half_of_rest = (schedule->deadline - omp_get_wtime()) / 2;
    return fmin(fmin(usual, ample), fmax(ample / 3, half_of_rest));
}

static bool submit(struct schedule *schedule, struct slot *slot) {
    struct testbed *testbed = schedule->testbed;
    const struct entrant *entrant = slot->entrant;
    const struct generated_kernel *kernel = &slot->trial.chosen.kernel;
    struct km_job job = testbed_job(testbed, &entrant->result);
    job.manifest = kernel->manifest;
    job.source = kernel->source;
    job.time = true;
    job.is_thorough = entrant->contest.stage == PROOF;
    job.screening = slot->trial.screening;
    const size_t left = count_at(schedule, WAITING, PROOF);
    if (entrant->contest.stage != SEARCHING && left < testbed->workers) // the spare workers' cores are free
        job.threads = (int)ceil(omp_get_max_threads() / (double)left);
    struct km_manifest manifest;
    struct km_error *error = &slot->outcome.error;
    if (!km_manifest_parse(kernel->manifest, strlen(kernel->manifest), &manifest, error))
        return false;
    const bool fits = km_device_meets(entrant->result.device, &manifest, false, error);
    km_manifest_free(&manifest);
    return fits && km_pool_submit_to(testbed->pool, (size_t)(slot - schedule->slots), &job,
                                     timeout_of(schedule, entrant), &slot->outcome);
}

// Gives an idle worker the entrant's next trial, if there is one.
static void offer(struct schedule *schedule, struct slot *slot, struct entrant *entrant) {
    struct contest *contest = &entrant->contest;
    while (!slot->is_busy && !entrant->result.is_done && !entrant->is_resting) {
        contest->is_cut |= contest->stage == SEARCHING && must_stop(schedule, entrant);
        if (!contest_next(contest, &slot->trial)) {
            if (contest->stage == OVER)
                end_contest(schedule, entrant);
            return;
        }
        slot->entrant = entrant;
        slot->started = omp_get_wtime();
        slot->is_busy = true;
        if (!submit(schedule, slot))
            end_trial(schedule, slot);
    }
}

static void begin(struct schedule *schedule, struct slot *slot, struct entrant *entrant) {
    const int64_t waves =
        km_ceil_div((int64_t)count_at(schedule, WAITING, WAITING), (int64_t)schedule->testbed->workers);
    entrant->started = omp_get_wtime();
    entrant->share_end = entrant->started + (schedule->deadline - entrant->started) / (double)waves;
    offer(schedule, slot, entrant);
}

static void wake(struct schedule *schedule, struct slot *slot) {
    for (size_t i = schedule->reported; !slot->is_busy && i < schedule->entrants->count; i++) {
        struct entrant *entrant = schedule->entrants->items[i];
        if (entrant->is_resting && has_time_to_search(schedule, entrant)) {
            entrant->is_resting = false;
            contest_reopen(&entrant->contest);
            offer(schedule, slot, entrant);
        }
    }
}

// The searching entrant with the fewest workers is asked first.
static void help(struct schedule *schedule, struct slot *slot) {
    for (size_t workers = 0; workers < schedule->testbed->workers && !slot->is_busy; workers++) {
        for (size_t i = schedule->reported; i < schedule->entrants->count; i++) {
            struct entrant *entrant = schedule->entrants->items[i];
            if (entrant->contest.stage == SEARCHING && entrant->contest.running == workers)
                offer(schedule, slot, entrant);
        }
    }
}

static void fill_slots(struct schedule *schedule) {
    struct slot *const end = schedule->slots + schedule->testbed->workers;
    for (struct slot *slot = schedule->slots; slot < end; slot++)
        if (slot->entrant)
            offer(schedule, slot, slot->entrant);
    for (struct slot *slot = schedule->slots; slot < end; slot++) {
        for (size_t i = schedule->reported; !slot->is_busy && i < schedule->entrants->count; i++) {
            struct entrant *entrant = schedule->entrants->items[i];
            if (!entrant->result.is_done && entrant->contest.stage == WAITING)
                begin(schedule, slot, entrant);
        }
        wake(schedule, slot);
        help(schedule, slot);
    }
}

static void report_done(struct schedule *schedule) {
    const struct entrants *entrants = schedule->entrants;
    while (!schedule->status && schedule->reported < entrants->count &&
           entrants->items[schedule->reported]->result.is_done)
        entrant_report(entrants->items[schedule->reported++], schedule->testbed);
    fflush(stdout);
}

static void show_progress(const struct schedule *schedule) {
    const size_t count = schedule->entrants->count, done = count - count_at(schedule, WAITING, OVER);
    const double seconds = omp_get_wtime() - schedule->started;
    char *text = string_format("%zu of %zu kernels, %zu trials, %.0f s", done, count, schedule->trials, seconds);
    progress_show(fmax((double)done / (double)count, seconds / (schedule->deadline - schedule->started)), text);
    free(text);
}

static void wait_for_one(struct schedule *schedule) {
    show_progress(schedule);
    const struct km_outcome *outcome =
        km_pool_wait(schedule->testbed->pool, fmin(schedule->deadline, omp_get_wtime() + 1));
    progress_clear();
    for (size_t i = 0; i < schedule->testbed->workers; i++)
        if (outcome == &schedule->slots[i].outcome)
            end_trial(schedule, &schedule->slots[i]);
}

// A trial that took most of the budget may do so on every run.
static void abandon(const struct schedule *schedule, struct slot *slot) {
    const double seconds = omp_get_wtime() - slot->started;
    if (!schedule->status && seconds > (schedule->deadline - schedule->started) / 2)
        complain(STATUS_OK, "%s: the budget ran out after %.1f s on %s; raise it, or give a --timeout below it",
                 slot->entrant->result.candidate.kernel.name, seconds, slot->trial.choice);
    trial_free(&slot->trial);
}

enum status schedule_run(struct testbed *testbed, const struct entrants *entrants, const char *path, double deadline) {
    struct schedule schedule = {testbed,  entrants,
                                path,     omp_get_wtime(),
                                deadline, .slots = must(calloc(testbed->workers, sizeof(struct slot)))};
    while (!schedule.status && omp_get_wtime() < deadline) {
        fill_slots(&schedule);
        report_done(&schedule);
        if (schedule.status || !km_pool_busy(testbed->pool))
            break;
        wait_for_one(&schedule);
    }
    for (size_t i = 0; i < entrants->count; i++) {
        struct entrant *entrant = entrants->items[i];
        if (!entrant->result.is_done && !entrant->is_resting)
            save(&schedule, entrant);
        entrant->result.is_done = true;
    }
    report_done(&schedule);
    for (size_t i = 0; i < testbed->workers; i++)
        if (schedule.slots[i].is_busy)
            abandon(&schedule, &schedule.slots[i]);
    free(schedule.slots);
    return schedule.status;
}
