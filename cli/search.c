#include "cli/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static constexpr double CLIMBS_BELOW = 0.985; // of the time so far; a smaller step is more likely noise
static constexpr double CLOSE_TO_BEST = 1.25; // a variant this much slower may still win once it is tuned

static bool is_empty(const struct queue *queue) {
    return queue->next == queue->choices.count;
}

static struct queue *next_queue(struct search *search) {
    if (!is_empty(&search->starts))
        return &search->starts;
    struct climb *fastest = nullptr;
    for (size_t i = 0; i < search->climb_count; i++) {
        struct climb *climb = &search->climbs[i];
        if (!is_empty(&climb->neighbours) && (!fastest || climb->microseconds < fastest->microseconds))
            fastest = climb;
    }
    const bool is_close = fastest && fastest->microseconds <= CLOSE_TO_BEST * search_best(search)->microseconds;
    return is_close ? &fastest->neighbours : nullptr;
}

char *search_next(struct search *search, struct chosen_kernel *chosen) {
    for (struct queue *queue; (queue = next_queue(search));) {
        const char *choice = queue->choices.items[queue->next++];
        if (strings_contain(&search->faulty, choice))
            continue;
        if (generator_choose(search->generator, search->kernel, choice, chosen)) {
            strings_add(&search->faulty, choice);
            complain(STATUS_OK, "%s: left out %s, which cannot be generated", search->kernel->name, choice);
        } else if (chosen->identity && !strings_contain(&search->seen, chosen->identity) &&
                   !strings_contain(&search->tried_before, chosen->identity)) {
            strings_add(&search->seen, chosen->identity);
            return must(strdup(choice));
        }
        chosen_kernel_free(chosen);
    }
    return nullptr;
}

static struct climb *climb_of(struct search *search, const char *choice) {
    char *variant = must(strndup(choice, strcspn(choice, " ")));
    for (size_t i = 0; i < search->climb_count; i++) {
        if (strcmp(search->climbs[i].variant, variant) == 0) {
            free(variant);
            return &search->climbs[i];
        }
    }
    search->climbs = array_grow(search->climbs, search->climb_count, sizeof *search->climbs);
    search->climbs[search->climb_count] = (struct climb){.variant = variant, .microseconds = INFINITY};
    return &search->climbs[search->climb_count++];
}

void search_record(struct search *search, const char *choice, const char *identity, double microseconds) {
    search->timings = array_grow(search->timings, search->timing_count, sizeof *search->timings);
    search->timings[search->timing_count++] = (struct timing){
        .choice = must(strdup(choice)), .identity = must(strdup(identity)), .microseconds = microseconds};
    struct climb *climb = climb_of(search, choice);
    if (microseconds >= CLIMBS_BELOW * climb->microseconds)
        return;
    climb->microseconds = microseconds;
    climb->neighbours.next = 0;
    strings_free(&climb->neighbours.choices);
    generator_neighbours(search->generator, search->kernel, choice, &climb->neighbours.choices);
}

struct timing *search_best(const struct search *search) {
    struct timing *best = search->timings;
    for (size_t i = 1; i < search->timing_count; i++)
        if (!search->timings[i].is_dismissed && search->timings[i].microseconds < best->microseconds)
            best = &search->timings[i];
    return best;
}

char *search_losers(const struct search *search) {
    const struct timing *best = search_best(search);
    struct strings losers = {};
    for (size_t i = 0; i < search->tried_before.count; i++)
        strings_add(&losers, search->tried_before.items[i]);
    for (size_t i = 0; i < search->timing_count; i++)
        if (&search->timings[i] != best)
            strings_add_new(&losers, search->timings[i].identity);
    strings_sort(&losers);
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = must(open_memstream(&text, &size));
    for (size_t i = 0; i < losers.count; i++)
        fprintf(stream, "%s%s", i ? " " : "", losers.items[i]);
    strings_free(&losers);
    return text_of_stream(stream, &text);
}

void search_free(struct search *search) {
    for (size_t i = 0; i < search->timing_count; i++) {
        free(search->timings[i].choice);
        free(search->timings[i].identity);
    }
    for (size_t i = 0; i < search->climb_count; i++) {
        free(search->climbs[i].variant);
        strings_free(&search->climbs[i].neighbours.choices);
    }
    free(search->timings);
    free(search->climbs);
    strings_free(&search->starts.choices);
    strings_free(&search->seen);
    strings_free(&search->faulty);
    strings_free(&search->tried_before);
}
