#include "cli/review/meaning.h"

#include <stdlib.h>
#include <string.h>

static const char *const aspects[] = {"problem",  "variant", "parameter", "buffer", "layout",  "launch",
                                      "argument", "scratch", "need",      "option", "manifest"};

// The caller frees it. A list is joined by `separator`.
static char *text_of(const json_t *value, const char *separator) {
    if (!value || json_is_string(value))
        return must(strdup(value ? json_string_value(value) : ""));
    if (!json_is_array(value))
        return must(json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = must(open_memstream(&text, &size));
    for (size_t i = 0; i < json_array_size(value); i++) {
        char *item = text_of(json_array_get(value, i), separator);
        fprintf(stream, "%s%s", i ? separator : "", item);
        free(item);
    }
    return text_of_stream(stream, &text);
}

// `form`, with each {KEY} replaced by that value of `object`. The caller frees it.
static char *fill(const char *form, const json_t *object, const char *separator) {
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = must(open_memstream(&text, &size));
    for (const char *open; (open = strchr(form, '{')); form = strchr(open, '}') + 1) {
        char *value = text_of(json_object_getn(object, open + 1, strcspn(open + 1, "}")), separator);
        fprintf(stream, "%.*s%s", (int)(open - form), form, value);
        free(value);
    }
    fputs(form, stream);
    return text_of_stream(stream, &text);
}

// `facts` maps aspects to items, and those to text. Takes over `text`.
static void add_fact(json_t *facts, const char *aspect, const char *item, char *text) {
    json_t *items = json_object_get(facts, aspect);
    char *key = must(strdup(item));
    for (int repeat = 2; json_object_get(items, key); repeat++) { // as when one kernel is launched twice
        free(key);
        key = string_format("%s #%d", item, repeat);
    }
    if (*text)
        json_object_set_new(items, key, json_string(text));
    free(key);
    free(text);
}

static void add_members(json_t *facts, const char *aspect, json_t *object) {
    const char *key = nullptr;
    json_t *value = nullptr;
    json_object_foreach(object, key, value) add_fact(facts, aspect, key, text_of(value, " "));
}

static void add_buffer(json_t *facts, const json_t *buffer) {
    char *name = fill("{name}", buffer, "");
    if (json_object_get(buffer, "dims")) {
        const char *layout = json_object_get(buffer, "tag") ? "{tag}" : "strides {strides} from {offset}";
        add_fact(facts, "buffer", name, fill("{role} {type} {dims}", buffer, "x"));
        add_fact(facts, "layout", name, fill(layout, buffer, "x"));
    } else {
        add_fact(facts, "scratch", name, fill("{bytes} bytes", buffer, ""));
    }
    free(name);
}

static char *sizes_of(const json_t *launch, const char *form) {
    char *sizes = fill(form, launch, "x");
    while (ends_with(sizes, "x1"))
        *strrchr(sizes, 'x') = '\0';
    return sizes;
}

// A launch goes by what follows the kernel's name in its own, so that kernels can share a change.
static void add_launch(json_t *facts, const json_t *launch, const char *kernel_name) {
    char *name = fill("{kernel}", launch, "");
    const char *item = starts_with(name, kernel_name) ? name + strlen(kernel_name) : name;
    item += *item == '_';
    char *global = sizes_of(launch, "{global}"), *local = sizes_of(launch, "{local}");
    add_fact(facts, "launch", item, string_format("global %s, local %s", global, local));
    add_fact(facts, "argument", item, fill("{args}", launch, " "));
    free(local);
    free(global);
    free(name);
}

// `is_same_problem` is false if what follows from the problem goes without saying.
static json_t *facts_of(json_t *manifest, bool is_same_problem) {
    json_t *facts = must(json_object()), *rest = must(json_copy(manifest)), *value = nullptr;
    for (size_t i = 0; i < sizeof aspects / sizeof *aspects; i++)
        json_object_set_new(facts, aspects[i], json_object());
    add_fact(facts, "problem", "", fill("{problem}", manifest, ""));
    add_fact(facts, "variant", "", fill("{variant}", manifest, ""));
    add_fact(facts, "option", "", fill("{options}", manifest, ""));
    add_members(facts, "parameter", json_object_get(manifest, "params"));
    add_members(facts, "need", json_object_get(manifest, "needs"));
    size_t i = 0;
    char *name = fill("{name}", manifest, "");
    json_array_foreach(json_object_get(manifest, "buffers"), i, value) add_buffer(facts, value);
    json_array_foreach(json_object_get(manifest, "launches"), i, value) add_launch(facts, value, name);
    free(name);

    static const char *const told[] = {"problem", "variant", "options", "params", "needs", "buffers", "launches"};
    for (i = 0; i < sizeof told / sizeof *told; i++)
        json_object_del(rest, told[i]);
    if (!is_same_problem) {
        json_object_del(rest, "resolved");
        json_object_del(rest, "operations");
    }
    add_members(facts, "manifest", rest);
    json_decref(rest);
    return facts;
}

// The words of `text` that `other` lacks, or nullptr if there are none.
static json_t *words_only_in(const json_t *text, const json_t *other) {
    struct strings words = {}, others = {};
    strings_split(&words, json_string_value(text), " ");
    strings_split(&others, json_string_value(other), " ");
    json_t *own = must(json_array());
    for (size_t i = 0; i < words.count; i++)
        if (!strings_contain(&others, words.items[i]))
            json_array_append_new(own, json_string(words.items[i]));
    char *joined = text_of(own, " ");
    json_t *result = *joined ? json_string(joined) : nullptr;
    free(joined);
    json_decref(own);
    strings_free(&words);
    strings_free(&others);
    return result;
}

static bool is_list_of_words(const char *aspect) {
    return strcmp(aspect, "problem") == 0 || strcmp(aspect, "option") == 0 || strcmp(aspect, "argument") == 0;
}

static void add_difference(json_t *differences, const char *aspect, const char *item, json_t *old, json_t *new) {
    if (json_equal(old, new))
        return;
    json_t *gone = is_list_of_words(aspect) ? words_only_in(old, new) : nullptr;
    json_t *come = is_list_of_words(aspect) ? words_only_in(new, old) : nullptr;
    const bool is_brief = gone || come;
    json_array_append_new(differences, json_pack("{ss ss sO* sO*}", "aspect", aspect, "item", item, "old",
                                                 is_brief ? gone : old, "new", is_brief ? come : new));
    json_decref(gone);
    json_decref(come);
}

static void compare_manifests(json_t *const manifests[SIDES], json_t *differences) {
    const json_t *problem = json_object_get(manifests[OLD], "problem");
    const bool is_same_problem = !problem || json_equal(problem, json_object_get(manifests[NEW], "problem"));
    json_t *old = facts_of(manifests[OLD], is_same_problem), *new = facts_of(manifests[NEW], is_same_problem);
    for (size_t i = 0; i < sizeof aspects / sizeof *aspects; i++) {
        json_t *old_items = json_object_get(old, aspects[i]), *new_items = json_object_get(new, aspects[i]);
        json_t *all = must(json_copy(old_items)), *value = nullptr;
        const char *item = nullptr;
        json_object_update(all, new_items);
        json_object_foreach(all, item, value) {
            add_difference(differences, aspects[i], item, json_object_get(old_items, item),
                           json_object_get(new_items, item));
        }
        json_decref(all);
    }
    json_decref(old);
    json_decref(new);
}

json_t *compare_meaning(const struct pair *pair) {
    json_t *differences = must(json_array());
    if (pair->manifests[OLD] && pair->manifests[NEW])
        compare_manifests(pair->manifests, differences);
    for (enum part part = 0; part < PARTS; part++)
        if (!pair->texts[OLD][part] != !pair->texts[NEW][part])
            json_array_append_new(differences,
                                  json_pack("{ss ss ss}", "aspect", "file", "item", "",
                                            pair->texts[OLD][part] ? "old" : "new", part_extensions[part]));
    return differences;
}
