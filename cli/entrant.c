#include "cli/entrant.h"

#include <math.h>
#include <stdlib.h>

#include "cli/report.h"

static void resume(struct entrant *entrant, const struct tuning_entry *entry) {
    struct result *result = &entrant->result;
    struct generated_kernel *kernel = &result->candidate.kernel;
    if (*entry->device && strcmp(entry->device, result->device->name) != 0)
        kernel->skip = string_format("its entry, on line %zu, is for %s; delete that, or use another --tuning file",
                                     entry->line, entry->device);
    else if (!contest_resume(&entrant->contest, entry))
        complain(STATUS_OK, "%s: its entry, on line %zu, is stale; tuning it again", kernel->name, entry->line);
}

bool entrant_open(struct entrant *entrant, struct testbed *testbed, const struct tuning *tuning, enum status *status) {
    *entrant = (struct entrant){};
    struct result *result = &entrant->result;
    struct generated_kernel *kernel = &result->candidate.kernel;
    if (!candidates_next(&testbed->candidates, &result->candidate, status))
        return false;
    if (testbed_place(testbed, result) && !result->candidate.manifest.launch_count)
        kernel->skip = must(strdup("the problem is empty"));
    if (!kernel->skip) {
        if ((*status = contest_open(&entrant->contest, testbed->candidates.generator, &result->candidate)))
            return false;
        const struct tuning_entry key = contest_key(&entrant->contest), *entry = tuning_find(tuning, &key);
        if (entry)
            resume(entrant, entry);
    }
    result->is_done = kernel->skip || entrant->contest.stage == OVER;
    return true;
}

void entrant_free(struct entrant *entrant) {
    contest_free(&entrant->contest);
    result_free(&entrant->result);
}

// Hosts must hear of it when another variant lays out a tensor that the spec left open.
static void print_new_layouts(const json_t *before, const json_t *after) {
    for (size_t i = 0; i < json_array_size(after); i++) {
        const json_t *buffer = json_array_get(after, i), *tag = json_object_get(buffer, "tag");
        const json_t *old_tag = json_object_get(json_array_get(before, i), "tag");
        if (tag && old_tag && !json_equal(tag, old_tag))
            printf("      %s is now %s, not %s\n", json_string_value(json_object_get(buffer, "name")),
                   json_string_value(tag), json_string_value(old_tag));
    }
}

static void print_text(const struct entrant *entrant, const json_t *winner) {
    const struct contest *contest = &entrant->contest;
    const struct candidate *candidate = &entrant->result.candidate;
    printf("%s  %s  %s ", contest_has_result(contest) ? "tuned" : "kept ", candidate->kernel.name,
           candidate->kernel.target);
    if (contest->recorded)
        printf("%s: %.2f us, from %.2f", contest->recorded, contest->microseconds, contest->default_microseconds);
    else
        printf("%s: the default, %.2f us", candidate->kernel.variant, contest->microseconds);
    if (contest_has_result(contest))
        printf(" (%zu tried, %zu failed%s)", contest->search.timing_count, entrant->failures,
               contest_is_finished(contest) ? "" : ", unfinished");
    putchar('\n');
    const struct timing *leader = contest_unconfirmed(contest);
    if (leader)
        printf("      %s took %.2f us, which the next run has to confirm\n", leader->choice, leader->microseconds);
    print_new_layouts(json_object_get(candidate->manifest.json, "buffers"), json_object_get(winner, "buffers"));
}

static json_t *trials_json(const struct search *search) {
    json_t *trials = must(json_array());
    for (size_t i = 0; i < search->timing_count; i++) {
        const struct timing *timing = &search->timings[i];
        json_t *time = isinf(timing->microseconds) ? json_null() : json_real(timing->microseconds);
        json_array_append_new(trials, json_pack("{ss so}", "choice", timing->choice, "time_us", time));
    }
    return trials;
}

static void print_json(const struct entrant *entrant, const json_t *winner) {
    const struct contest *contest = &entrant->contest;
    json_t *object = result_json(&entrant->result);
    json_object_update_new(object,
                           json_pack("{sO sO sO sf sf sI sI sb}", "variant", json_object_get(winner, "variant"),
                                     "params", json_object_get(winner, "params"), "default_params",
                                     json_object_get(entrant->result.candidate.manifest.json, "params"), "time_us",
                                     contest->microseconds, "default_us", contest->default_microseconds, "tried",
                                     (json_int_t)contest->search.timing_count, "failed", (json_int_t)entrant->failures,
                                     "finished", contest_is_finished(contest)));
    json_object_set_new(object, "trials", trials_json(&contest->search));
    print_json_line(object);
}

void entrant_report(struct entrant *entrant, struct testbed *testbed) {
    const struct contest *contest = &entrant->contest;
    struct result *result = &entrant->result;
    const struct generated_kernel *kernel = &result->candidate.kernel;
    testbed_judge(testbed, result);
    if (result->verdict != PASS) {
        testbed->options->json ? print_json_result(result, false) : print_text_result(result);
        return;
    }
    struct chosen_kernel chosen = {};
    if (contest->recorded)
        generator_choose(testbed->candidates.generator, kernel, contest->recorded, &chosen);
    json_t *winner = must(json_loads(chosen.identity ? chosen.kernel.manifest : kernel->manifest, 0, nullptr));
    (testbed->options->json ? print_json : print_text)(entrant, winner);
    json_decref(winner);
    chosen_kernel_free(&chosen);
}
