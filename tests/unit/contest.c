// The tuner's search on the real templates, with made-up times in place of a device.
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <unistd.h>

#include "cli/contest.h"

#define SPEC                                                                                                           \
    "kernel 'k' { op = 'conv_bwd_weights', shape = 'mb8ic128ih14oc128kh3ph1', src = 'f32', diff_dst = 'f32', "         \
    "diff_weights = 'f32', %s }"

struct fixture {
    char spec_path[32], tuning_path[32], *specs[1];
    struct options options;
    struct candidates candidates;
    struct candidate candidate;
    struct contest contest;
    struct strings searched; // identities
};

// Microseconds, or 0 for a failure.
typedef double model(const struct fixture *fixture, const json_t *params);

static struct fixture *open_fixture(const char *keys) {
    struct fixture *fixture = must(malloc(sizeof *fixture));
    *fixture = (struct fixture){.spec_path = "/tmp/kernmint-XXXXXX", .tuning_path = "/tmp/kernmint-XXXXXX"};
    const int spec = mkstemp(fixture->spec_path);
    dprintf(spec, SPEC, keys);
    close(spec);
    close(mkstemp(fixture->tuning_path));
    fixture->specs[0] = fixture->spec_path;
    fixture->options.generator.specs = (struct strings){fixture->specs, 1};
    enum status status = candidates_open(&fixture->options, "nvidia", true, &fixture->candidates);
    assert_true(!status && candidates_next(&fixture->candidates, &fixture->candidate, &status));
    assert_int_equal(contest_open(&fixture->contest, fixture->candidates.generator, &fixture->candidate), STATUS_OK);
    return fixture;
}

static void close_fixture(struct fixture *fixture) {
    unlink(fixture->spec_path);
    unlink(fixture->tuning_path);
    strings_free(&fixture->searched);
    contest_free(&fixture->contest);
    candidate_free(&fixture->candidate);
    candidates_close(&fixture->candidates);
    free(fixture);
}

// Cuts the search after `limit` more trials. No code is searched twice, and none is atomic.
static void play(struct fixture *fixture, model *time_of, size_t limit) {
    struct contest *contest = &fixture->contest;
    for (struct trial trial; contest_next(contest, &trial); trial_free(&trial)) {
        json_t *manifest = json_loads(trial.chosen.kernel.manifest, 0, nullptr);
        assert_true(json_is_true(json_object_get(manifest, "deterministic")));
        assert_int_equal(trial.screening.is_wanted, contest->stage != PROOF);
        if (contest->stage == SEARCHING) {
            assert_false(strings_contain(&fixture->searched, trial.chosen.identity));
            strings_add(&fixture->searched, trial.chosen.identity);
            contest->is_cut = --limit == 0;
        }
        struct km_outcome outcome = {.microseconds = time_of(fixture, json_object_get(manifest, "params"))};
        outcome.error.cause = outcome.microseconds ? KM_NO_ERROR : KM_KERNEL_FAULT;
        contest_take(contest, &trial, &outcome);
        json_decref(manifest);
    }
    assert_int_equal(contest->stage, OVER);
}

static double number(const json_t *params, const char *name) {
    return json_number_value(json_object_get(params, name));
}

static double doublings_from(const json_t *params, const char *name, double best) {
    return fabs(log2(fmax(number(params, name), 1) / best));
}

static double bowl(const struct fixture *, const json_t *params) {
    return 100 + 10 * (doublings_from(params, "tile_m", 32) + doublings_from(params, "tile_n", 32) +
                       doublings_from(params, "stages", 5));
}

TEST(the_search_climbs_to_the_best_and_pins_it) {
    struct fixture *fixture = open_fixture("variant = 'tile'");
    play(fixture, bowl, SIZE_MAX);
    assert_holds(fixture->contest.recorded, "stages=5");
    assert_holds(fixture->contest.recorded, "tile_m=32 tile_n=32");
    assert_holds(fixture->contest.recorded, "splits=");
    assert_true(fixture->contest.microseconds == 100 && fixture->contest.default_microseconds > 110);
    assert_true(contest_is_finished(&fixture->contest) && fixture->searched.count < 150);
    close_fixture(fixture);
}

static double more_splits_are_faster(const struct fixture *, const json_t *params) {
    return 100 + 100 * doublings_from(params, "splits", 49);
}

TEST(a_range_is_searched_from_its_default) {
    struct fixture *fixture = open_fixture("params = { tile_m = 128, tile_n = 128, tile_k = 32 }");
    play(fixture, more_splits_are_faster, SIZE_MAX);
    assert_true(fixture->contest.default_microseconds > 150 && fixture->contest.microseconds < 125);
    close_fixture(fixture);
}

static double bowl_with_fixed_tile_m(const struct fixture *fixture, const json_t *params) {
    assert_true(number(params, "tile_m") == 64); // so no variant without that parameter either
    return bowl(fixture, params);
}

TEST(what_the_spec_fixed_stays) {
    struct fixture *fixture = open_fixture("params = { tile_m = 64 }");
    play(fixture, bowl_with_fixed_tile_m, SIZE_MAX);
    assert_string_equal(fixture->contest.fixed, "tile_m=64");
    assert_null(strstr(fixture->contest.recorded, "tile_m"));
    close_fixture(fixture);
}

static double only_generic_is_fast(const struct fixture *, const json_t *params) {
    return json_object_size(params) ? 100 : 50;
}

TEST(another_variant_wins_unless_the_variant_is_fixed) {
    struct fixture *fixture = open_fixture("");
    play(fixture, only_generic_is_fast, SIZE_MAX);
    assert_string_equal(fixture->contest.recorded, "generic");
    close_fixture(fixture);
    fixture = open_fixture("variant = 'tile'");
    play(fixture, only_generic_is_fast, 5);
    assert_null(fixture->contest.recorded);
    close_fixture(fixture);
}

static double lucky_until_the_last_round(const struct fixture *fixture, const json_t *) {
    const struct contest *contest = &fixture->contest;
    const bool is_lucky_round = contest->rematch_trial % 2 && contest->rematch_trial < 2 * REMATCH_ROUNDS - 1;
    return contest->stage == SEARCHING || is_lucky_round ? 70 : 100;
}

TEST(noise_is_not_recorded) {
    struct fixture *fixture = open_fixture("");
    play(fixture, lucky_until_the_last_round, 10);
    assert_null(fixture->contest.recorded);
    assert_true(fixture->contest.microseconds == 100);
    close_fixture(fixture);
}

static double first_challenger_is_wrong(const struct fixture *fixture, const json_t *params) {
    return fixture->contest.stage == PROOF && fixture->contest.challengers == 1 ? 0 : bowl(fixture, params);
}

TEST(a_challenger_that_fails_its_proof_gives_way_to_the_next) {
    struct fixture *fixture = open_fixture("");
    play(fixture, first_challenger_is_wrong, 20);
    assert_int_equal(fixture->contest.challengers, 2);
    assert_string_equal(fixture->contest.recorded, fixture->contest.challenger);
    close_fixture(fixture);
}

TEST(a_leader_is_unconfirmed_until_the_contest_is_over) {
    struct fixture *fixture = open_fixture("");
    struct contest *contest = &fixture->contest;
    for (int turn = 0; turn < 2; turn++) {
        struct trial trial;
        assert_null(contest_unconfirmed(contest));
        assert_true(contest_next(contest, &trial));
        contest_take(contest, &trial, &(struct km_outcome){.microseconds = turn ? 50 : 100});
        trial_free(&trial);
    }
    assert_true(contest_unconfirmed(contest)->microseconds == 50);
    play(fixture, bowl, 1);
    assert_null(contest_unconfirmed(contest));
    close_fixture(fixture);
}

TEST(short_runs_add_up_to_a_whole_search) {
    struct fixture *fixture = open_fixture("variant = 'tile'");
    struct contest *contest = &fixture->contest;
    int runs = 0;
    for (; contest->stage != OVER && runs < 30; runs++) {
        struct tuning tuning;
        play(fixture, bowl, 12);
        assert_int_equal(contest_save(contest, fixture->tuning_path, "device"), STATUS_OK);
        contest_free(contest);
        assert_int_equal(contest_open(contest, fixture->candidates.generator, &fixture->candidate), STATUS_OK);
        assert_int_equal(tuning_read(fixture->tuning_path, &tuning), STATUS_OK);
        assert_int_equal(tuning.count, 1);
        assert_true(contest_resume(contest, tuning.entries));
        tuning_free(&tuning);
    }
    assert_in_range(runs, 3, 29);
    assert_true(contest->microseconds == 100 && contest->default_microseconds > 110);
    close_fixture(fixture);
}

static double bowl_with_a_steady_holder(const struct fixture *fixture, const json_t *params) {
    const struct contest *contest = &fixture->contest;
    if (contest->stage == REMATCH && contest->rematch_trial % 2 == 0)
        assert_true(bowl(fixture, params) == contest->microseconds);
    else if (contest->stage == REMATCH)
        assert_true(bowl(fixture, params) < contest->microseconds);
    return bowl(fixture, params);
}

TEST(a_reopened_search_goes_on_against_its_winner) {
    struct fixture *fixture = open_fixture("variant = 'tile'");
    struct contest *contest = &fixture->contest;
    play(fixture, bowl, 1);
    while (!contest->recorded) {
        contest_reopen(contest);
        play(fixture, bowl, 1);
    }
    const double first = contest->microseconds, by_default = contest->default_microseconds;
    assert_true(first > 100);
    while (!contest_is_finished(contest)) {
        contest_reopen(contest);
        play(fixture, bowl_with_a_steady_holder, 2);
    }
    assert_true(contest->microseconds == 100 && contest->default_microseconds == by_default);
    close_fixture(fixture);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_search_climbs_to_the_best_and_pins_it),
        cmocka_unit_test(a_range_is_searched_from_its_default),
        cmocka_unit_test(what_the_spec_fixed_stays),
        cmocka_unit_test(another_variant_wins_unless_the_variant_is_fixed),
        cmocka_unit_test(noise_is_not_recorded),
        cmocka_unit_test(a_challenger_that_fails_its_proof_gives_way_to_the_next),
        cmocka_unit_test(a_leader_is_unconfirmed_until_the_contest_is_over),
        cmocka_unit_test(short_runs_add_up_to_a_whole_search),
        cmocka_unit_test(a_reopened_search_goes_on_against_its_winner),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
