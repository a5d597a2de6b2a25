#include "cli/rivals.h"

#include <stdlib.h>
#include <string.h>

#include "generator/files.h"

// A descriptor's name, as in `mb2ic3ih4oc5kh1_n"stem"`, is no part of the problem.
static size_t problem_length(const char *problem) {
    const char *label = strstr(problem, "n\"");
    return label ? (size_t)(label - problem) - (label > problem && label[-1] == '_') : strlen(problem);
}

static struct rival *rival_named(struct rivals *rivals, const char *name) {
    for (size_t i = 0; i < rivals->count; i++)
        if (strcmp(rivals->items[i].name, name) == 0)
            return &rivals->items[i];
    rivals->items = array_grow(rivals->items, rivals->count, sizeof *rivals->items);
    rivals->items[rivals->count] = (struct rival){must(strdup(name)), must(json_object()), {0}};
    return &rivals->items[rivals->count++];
}

// `timed` is the row itself, or one of its peers. Returns whether it has a time.
static bool add_time(struct rivals *rivals, const char *name, json_t *row, const json_t *timed) {
    const char *problem = json_string_value(json_object_get(row, "problem"));
    const char *device = json_string_value(json_object_get(row, "device"));
    json_t *time = json_object_get(timed, "time_us");
    if (!(json_number_value(time) > 0))
        return false;
    struct rival *rival = rival_named(rivals, name);
    const size_t length = problem_length(problem);
    if (!json_object_getn(rival->times, problem, length))
        json_object_setn_new(rival->times, problem, length, json_array());
    json_array_append_new(json_object_getn(rival->times, problem, length),
                          json_pack("{sO sO* sO*}", "time_us", time, "name", json_object_get(row, "name"), "target",
                                    json_object_get(row, "target")));
    if (device)
        strings_add_new(&rival->devices, device);
    return true;
}

static enum status read_lines(const char *path, const char *text, struct rivals *rivals) {
    bool has_time = false;
    for (size_t number = 1; text; text = text_from_line(text, 2), number++) {
        const size_t length = strcspn(text, "\n");
        if (strspn(text, " \t") == length)
            continue;
        json_error_t error;
        json_t *row = json_loadb(text, length, 0, &error), *peer = nullptr;
        if (!json_is_string(json_object_get(row, "problem"))) {
            complain(STATUS_BAD_INPUT, "%s:%zu: not a line from `bench --json`: %s", path, number,
                     row ? "it has no \"problem\"" : error.text);
            json_decref(row);
            return STATUS_BAD_INPUT;
        }
        const char *name = nullptr;
        has_time |= add_time(rivals, path, row, row);
        json_object_foreach(json_object_get(row, "peers"), name, peer) has_time |= add_time(rivals, name, row, peer);
        json_decref(row);
    }
    return has_time ? STATUS_OK : complain(STATUS_BAD_INPUT, "%s:1: no line has a \"time_us\"", path);
}

enum status rivals_read(const struct strings *paths, struct rivals *rivals) {
    *rivals = (struct rivals){};
    enum status status = STATUS_OK;
    for (size_t i = 0; !status && i < paths->count; i++) {
        const char *path = paths->items[i], *cause = nullptr;
        char *text = file_read_text(path, &cause);
        status = text ? read_lines(path, text, rivals)
                      : complain(STATUS_BAD_INPUT, "%s:1: cannot read these results: %s", path, cause);
        free(text);
    }
    return status;
}

void rivals_free(struct rivals *rivals) {
    for (size_t i = 0; i < rivals->count; i++) {
        free(rivals->items[i].name);
        json_decref(rivals->items[i].times);
        strings_free(&rivals->items[i].devices);
    }
    free(rivals->items);
}

static bool has_value(const json_t *object, const char *key, const char *value) {
    const char *own = json_string_value(json_object_get(object, key));
    return own && strcmp(own, value) == 0;
}

double rival_time(const struct rival *rival, const struct generated_kernel *kernel) {
    const json_t *entries = json_object_getn(rival->times, kernel->problem, problem_length(kernel->problem));
    double time = 0;
    int best_likeness = *kernel->problem ? 0 : 3; // a manifest may leave its problem out
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const int likeness = 2 * has_value(entry, "target", kernel->target) + has_value(entry, "name", kernel->name);
        if (likeness >= best_likeness) { // so the latest of equals counts
            best_likeness = likeness;
            time = json_number_value(json_object_get(entry, "time_us"));
        }
    }
    return time;
}
