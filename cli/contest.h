// The tuning of one kernel, as a series of trials. Nothing here runs them or reads a clock.
//
// The holder, which is the default or the choice in the tuning file, is timed first. A search looks for faster choices.
// The fastest takes the holder's place if it also wins every round of a rematch, and then passes all of verify's
// trials.
#ifndef KERNMINT_CLI_CONTEST_H
#define KERNMINT_CLI_CONTEST_H

#include "cli/candidates.h"
#include "cli/search.h"
#include "generator/tuning.h"
#include "runtime/job.h"

enum { REMATCH_ROUNDS = 3 };

enum stage { WAITING, OPENING, SEARCHING, REMATCH, PROOF, OVER };

struct trial {
    char *choice;
    struct chosen_kernel chosen;
    struct km_screening screening;
};

struct contest {
    struct search search;
    enum stage stage;
    size_t running; // trials
    bool is_cut;    // set this to end the search early
    uint64_t right_hash;

    const char *problem;
    char *fixed;
    char *holder;      // a choice
    char *recorded;    // the same, pinned; nullptr while it is the default
    char *challenger;  // pinned
    int rematch_trial; // how many are done
    int challengers;   // so far
    double microseconds, default_microseconds;
    double time_to_beat; // the holder's, as the search timed it
    double holder_times[REMATCH_ROUNDS], challenger_times[REMATCH_ROUNDS];
};

// The candidate is the default kernel, and must outlive the contest. Call contest_free() whatever the result.
enum status contest_open(struct contest *contest, struct generator *generator, const struct candidate *candidate);
void contest_free(struct contest *contest);

// Takes over the kernel's entry in the tuning file, unless it is stale; then this returns false.
bool contest_resume(struct contest *contest, const struct tuning_entry *entry);

// False if there is no trial to start now, because others must end first or the contest is over.
bool contest_next(struct contest *contest, struct trial *trial);
void contest_take(struct contest *contest, const struct trial *trial, const struct km_outcome *outcome);
// Goes on with a search that was cut, once the contest is over. Its winner is now the holder.
void contest_reopen(struct contest *contest);
void trial_free(struct trial *trial);

// Whether the holder was timed, so that there is something to save.
bool contest_has_result(const struct contest *contest);
bool contest_is_finished(const struct contest *contest);
// The choice that led when the budget ended the contest before its rematch and proof did, or nullptr.
const struct timing *contest_unconfirmed(const struct contest *contest);

// The fields that name the kernel.
struct tuning_entry contest_key(const struct contest *contest);
enum status contest_save(const struct contest *contest, const char *path, const char *device);

#endif
