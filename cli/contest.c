#include "cli/contest.h"

#include <stdlib.h>

enum { MOST_CHALLENGERS = 3 };

static constexpr double WINS_BELOW = 0.98; // of the holder's time

// Shares of the time that bench spends on timing, during which the device does nothing else.
static constexpr double SEARCH_SHARE = 0.1;
static constexpr double REMATCH_SHARE = 0.3;

// A first run may be slow for reasons of its own, so only one that is far off and long ends a timing.
static constexpr double HOPELESS_FACTOR = 4;
static constexpr double HOPELESS_MICROSECONDS = 2e3;

static void set_text(char **field, const char *text) {
    char *copy = text ? must(strdup(text)) : nullptr;
    free(*field);
    *field = copy;
}

enum status contest_open(struct contest *contest, struct generator *generator, const struct candidate *candidate) {
    const struct generated_kernel *kernel = &candidate->kernel;
    *contest =
        (struct contest){.search = {.generator = generator, .kernel = kernel}, .problem = candidate->manifest.problem};
    contest->holder = must(strdup(kernel->variant));
    contest->fixed = generator_space(generator, kernel, &contest->search.starts.choices);
    return contest->fixed ? STATUS_OK : STATUS_BAD_INPUT;
}

void contest_free(struct contest *contest) {
    search_free(&contest->search);
    free(contest->fixed);
    free(contest->holder);
    free(contest->recorded);
    free(contest->challenger);
}

// The caller frees it. nullptr if the choice gives no kernel.
static char *pinned_form(const struct contest *contest, const char *choice) {
    struct chosen_kernel chosen;
    generator_choose(contest->search.generator, contest->search.kernel, choice, &chosen);
    char *pinned = chosen.pinned ? must(strdup(chosen.pinned)) : nullptr;
    chosen_kernel_free(&chosen);
    return pinned;
}

// The defaults follow a climb only if it starts from the choice as the search wrote it, not from the pinned one.
static void resume_search(struct contest *contest, const struct tuning_entry *entry) {
    char *from = pinned_form(contest, entry->resume_from);
    if (from && entry->choice && strcmp(from, entry->choice) == 0) {
        set_text(&contest->holder, entry->resume_from);
    } else if (from) {
        strings_add(&contest->search.starts.choices, entry->resume_from);
    }
    strings_split(&contest->search.tried_before, entry->tried, " ");
    free(from);
}

bool contest_resume(struct contest *contest, const struct tuning_entry *entry) {
    if (entry->choice) {
        contest->recorded = pinned_form(contest, entry->choice);
        if (!contest->recorded)
            return false;
        set_text(&contest->holder, entry->choice);
    }
    contest->microseconds = entry->microseconds;
    contest->default_microseconds = entry->default_microseconds;
    if (entry->resume_from)
        resume_search(contest, entry);
    else
        contest->stage = OVER;
    return true;
}

// The fastest choice left, if it is worth a rematch.
static const struct timing *leader(const struct contest *contest) {
    const struct timing *best = search_best(&contest->search);
    return best->microseconds < WINS_BELOW * contest->time_to_beat ? best : nullptr;
}

// Starts a rematch with the fastest choice left, or ends the contest.
static void call_challenger(struct contest *contest) {
    const struct timing *best = leader(contest);
    free(contest->challenger);
    contest->challenger =
        best && contest->challengers++ < MOST_CHALLENGERS ? pinned_form(contest, best->choice) : nullptr;
    contest->rematch_trial = 0;
    contest->stage = contest->challenger ? REMATCH : OVER;
}

static void dismiss_challenger(struct contest *contest, bool has_failed) {
    struct timing *timing = search_best(&contest->search);
    timing->is_dismissed = true;
    if (has_failed)
        timing->microseconds = INFINITY;
    call_challenger(contest);
}

static bool next_of_search(struct contest *contest, struct trial *trial) {
    const double best = search_best(&contest->search)->microseconds;
    trial->screening.effort = (struct km_effort){SEARCH_SHARE, HOPELESS_FACTOR * best + HOPELESS_MICROSECONDS};
    trial->choice = contest->is_cut ? nullptr : search_next(&contest->search, &trial->chosen);
    if (!trial->choice && !contest->running)
        call_challenger(contest);
    return trial->choice;
}

// The holder and the challenger take turns, so that a drift in the device's speed falls on both.
static bool is_holders_turn(const struct contest *contest) {
    return contest->stage == OPENING || (contest->stage == REMATCH && contest->rematch_trial % 2 == 0);
}

// A choice that gives no kernel after all has failed.
static bool next_in_turn(struct contest *contest, struct trial *trial) {
    while (contest->stage != OVER) {
        const char *choice = is_holders_turn(contest) ? contest->holder : contest->challenger;
        generator_choose(contest->search.generator, contest->search.kernel, choice, &trial->chosen);
        if (trial->chosen.identity) {
            trial->choice = must(strdup(choice));
            trial->screening.is_wanted = contest->stage != PROOF;
            trial->screening.effort = (struct km_effort){REMATCH_SHARE, INFINITY};
            return true;
        }
        chosen_kernel_free(&trial->chosen);
        if (contest->stage == OPENING)
            contest->stage = OVER;
        else
            dismiss_challenger(contest, !is_holders_turn(contest));
    }
    return false;
}

bool contest_next(struct contest *contest, struct trial *trial) {
    *trial = (struct trial){.screening = {.is_wanted = true, .right_hash = contest->right_hash}};
    if (contest->stage == WAITING)
        contest->stage = OPENING;
    const bool has_trial = (contest->stage == SEARCHING && next_of_search(contest, trial)) ||
                           (!contest->running && next_in_turn(contest, trial));
    contest->running += has_trial;
    return has_trial;
}

static void take_opening(struct contest *contest, const struct trial *trial, const struct km_outcome *outcome) {
    contest->stage = outcome->error.cause ? OVER : SEARCHING;
    if (outcome->error.cause)
        return;
    contest->right_hash = outcome->hash;
    contest->time_to_beat = outcome->microseconds;
    if (!contest->recorded)
        contest->microseconds = contest->default_microseconds = outcome->microseconds;
    strings_add(&contest->search.seen, trial->chosen.identity);
    search_record(&contest->search, trial->choice, trial->chosen.identity, outcome->microseconds);
}

static void take_rematch(struct contest *contest, double microseconds) {
    const int round = contest->rematch_trial / 2;
    const bool is_holder = is_holders_turn(contest);
    (is_holder ? contest->holder_times : contest->challenger_times)[round] = microseconds;
    if (isinf(microseconds) || (!is_holder && microseconds >= WINS_BELOW * contest->holder_times[round]))
        dismiss_challenger(contest, !is_holder && isinf(microseconds));
    else if (++contest->rematch_trial == 2 * REMATCH_ROUNDS)
        contest->stage = PROOF;
}

static double least(const double *times) {
    double result = INFINITY;
    for (int round = 0; round < REMATCH_ROUNDS; round++)
        result = fmin(result, times[round]);
    return result;
}

static void crown_challenger(struct contest *contest) {
    if (!contest->recorded)
        contest->default_microseconds = least(contest->holder_times);
    contest->microseconds = least(contest->challenger_times);
    contest->time_to_beat = search_best(&contest->search)->microseconds;
    set_text(&contest->recorded, contest->challenger);
    set_text(&contest->holder, contest->challenger);
    contest->stage = OVER;
}

void contest_take(struct contest *contest, const struct trial *trial, const struct km_outcome *outcome) {
    const double microseconds = outcome->error.cause ? INFINITY : outcome->microseconds;
    contest->running--;
    if (contest->stage == OPENING)
        take_opening(contest, trial, outcome);
    else if (contest->stage == SEARCHING)
        search_record(&contest->search, trial->choice, trial->chosen.identity, microseconds);
    else if (contest->stage == REMATCH)
        take_rematch(contest, microseconds);
    else if (outcome->error.cause)
        dismiss_challenger(contest, true);
    else
        crown_challenger(contest);
}

void contest_reopen(struct contest *contest) {
    contest->stage = SEARCHING;
    contest->is_cut = false;
    contest->challengers = 0;
}

void trial_free(struct trial *trial) {
    free(trial->choice);
    chosen_kernel_free(&trial->chosen);
}

bool contest_has_result(const struct contest *contest) {
    return contest->search.timing_count > 0;
}

bool contest_is_finished(const struct contest *contest) {
    return contest->stage == OVER && !contest->is_cut;
}

const struct timing *contest_unconfirmed(const struct contest *contest) {
    return contest_has_result(contest) && contest->stage != OVER ? leader(contest) : nullptr;
}

struct tuning_entry contest_key(const struct contest *contest) {
    const struct generated_kernel *kernel = contest->search.kernel;
    return (struct tuning_entry){.problem = contest->problem, .target = kernel->target, .fixed = contest->fixed};
}

enum status contest_save(const struct contest *contest, const char *path, const char *device) {
    char *losers = search_losers(&contest->search);
    struct tuning_entry entry = contest_key(contest);
    entry.choice = contest->recorded;
    entry.device = device;
    entry.microseconds = contest->microseconds;
    entry.default_microseconds = contest->default_microseconds;
    if (!contest_is_finished(contest)) {
        entry.resume_from = search_best(&contest->search)->choice;
        entry.tried = losers;
    }
    const enum status status = tuning_save(path, &entry);
    free(losers);
    return status;
}
