#include <stdlib.h>

#include "cli/command.h"
#include "cli/report.h"
#include "cli/review/meaning.h"
#include "cli/review/review.h"

struct comparison {
    struct review review;
    json_t *group_indices; // by fate and meaning
};

static bool is_whole(const struct pair *pair, enum side side) {
    return pair->texts[side][SOURCE] && pair->texts[side][MANIFEST];
}

static enum fate fate_of(const struct pair *pair, const json_t *meaning) {
    if (is_whole(pair, NEW) && !pair_has_side(pair, OLD))
        return ADDED;
    if (is_whole(pair, OLD) && !pair_has_side(pair, NEW))
        return REMOVED;
    if (json_array_size(meaning))
        return CHANGED;
    for (enum part part = 0; part < PARTS; part++)
        if (pair_differs_in(pair, part))
            return CODE_ALONE;
    return UNCHANGED;
}

// Of a kernel that is on one side only, as compare_meaning() would put it.
static json_t *problem_of(const struct pair *pair, enum side side) {
    const char *problem = json_string_value(json_object_get(pair->manifests[side], "problem"));
    return problem ? json_pack("[{ss ss ss}]", "aspect", "problem", "item", "", side == OLD ? "old" : "new", problem)
                   : json_array();
}

static void add_to_group(struct comparison *comparison, enum fate fate, json_t *meaning, const char *stem) {
    struct review *review = &comparison->review;
    char *said = must(json_dumps(meaning, JSON_COMPACT)), *key = string_format("%d%s", fate, said);
    if (!json_object_get(comparison->group_indices, key)) {
        json_object_set_new(comparison->group_indices, key, json_integer((json_int_t)review->group_count));
        review->groups = array_grow(review->groups, review->group_count, sizeof *review->groups);
        review->groups[review->group_count++] = (struct kernel_group){fate, json_incref(meaning), {0}};
    }
    strings_add(&review->groups[json_integer_value(json_object_get(comparison->group_indices, key))].stems, stem);
    free(key);
    free(said);
}

static void add_pair(struct comparison *comparison, const struct pair *pair, bool as_json) {
    static const char *const fate_names[FATES] = {"added", "removed", "meaning", "code", "none"};
    json_t *meaning = compare_meaning(pair);
    const enum fate fate = fate_of(pair, meaning);
    if (fate == ADDED || fate == REMOVED) {
        json_decref(meaning);
        meaning = must(problem_of(pair, fate == ADDED ? NEW : OLD));
    }
    comparison->review.counts[fate]++;
    if (as_json) {
        print_json_line(
            json_pack("{so ss sO}", "kernel", json_text(pair->stem), "change", fate_names[fate], "meaning", meaning));
    } else if (fate != UNCHANGED) {
        add_to_group(comparison, fate, meaning, pair->stem);
        code_add(&comparison->review.code, pair, meaning);
    }
    json_decref(meaning);
}

static enum status run(const struct options *options) {
    if (options->words.count != SIDES)
        return complain(STATUS_BAD_INPUT, "kernmint: diff takes two folders, OLD and NEW");
    if (options->json && options->markdown)
        return complain(STATUS_BAD_INPUT, "kernmint: give --json or --markdown, not both");
    struct comparison comparison = {.group_indices = must(json_object())};
    struct review *review = &comparison.review;
    struct strings stems = {};
    enum status status = find_stems(options->words.items, &stems);
    for (size_t i = 0; !status && i < stems.count; i++) {
        struct pair pair;
        status = pair_read(options->words.items, stems.items[i], &pair);
        if (!status && pair.stem)
            add_pair(&comparison, &pair, options->json);
        pair_free(&pair);
    }
    code_group(&review->code);
    if (!status && !options->json)
        review_print(review, options->markdown);

    for (size_t i = 0; i < review->group_count; i++) {
        json_decref(review->groups[i].meaning);
        strings_free(&review->groups[i].stems);
    }
    free(review->groups);
    code_free(&review->code);
    json_decref(comparison.group_indices);
    strings_free(&stems);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .summary = "Show what changed between two generated folders: in meaning, then in code.",
    .example = "kernmint diff --markdown old/generated generated",
    .takes = TAKES_FOLDERS,
    .run = run,
};
