#include "cli/explanation.h"

#include <stdarg.h>
#include <stdlib.h>

#include "cli/report.h"
#include "cli/spelling.h"

enum { LABEL_WIDTH = 14, MOST_COLUMNS = 8 };

// Adds a row, with a tab between its cells.
[[gnu::format(printf, 2, 3)]] static void add_row(struct strings *rows, const char *format, ...) {
    char *row = nullptr;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&row, format, arguments);
    va_end(arguments);
    strings_add(rows, must(length < 0 ? nullptr : row));
    free(row);
}

// Prints the rows in columns beside a label, and empties the list. A row's last cell may be wider than its column.
static void print_rows(const char *label, struct strings *rows) {
    int widths[MOST_COLUMNS] = {};
    for (size_t i = 0; i < rows->count; i++) {
        const char *cell = rows->items[i];
        for (int *width = widths; width < widths + MOST_COLUMNS && strchr(cell, '\t');
             width++, cell = strchr(cell, '\t') + 1)
            *width = (int)fmax(*width, (double)strcspn(cell, "\t"));
    }
    for (size_t i = 0; i < rows->count; i++) {
        const char *cell = rows->items[i];
        printf("  %-*s", LABEL_WIDTH, i ? "" : label);
        for (int *width = widths; width < widths + MOST_COLUMNS && strchr(cell, '\t');
             width++, cell = strchr(cell, '\t') + 1)
            printf("%-*.*s  ", *width, (int)strcspn(cell, "\t"), cell);
        puts(cell);
    }
    strings_free(rows);
}

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

// Without quotes, brackets or commas. The caller frees it.
static char *spell(const json_t *value) {
    char *text = must(json_dumps(value, JSON_ENCODE_ANY)), *to = text;
    for (const char *from = text; *from; from++)
        if (!strchr("\"[],", *from))
            *to++ = *from;
    *to = '\0';
    return text;
}

static void print_variants(const json_t *facts) {
    const json_t *variants = json_object_get(facts, "variants");
    struct strings chosen = {}, others = {};
    for (size_t i = 0; i < json_array_size(variants); i++) {
        const json_t *variant = json_array_get(variants, i);
        const char *name = text_at(variant, "name"), *status = text_at(variant, "status"),
                   *reason = text_at(variant, "reason");
        const double priority = json_number_value(json_object_get(variant, "priority"));
        if (strcmp(status, "chosen") == 0)
            add_row(&chosen, "%s (%s), priority %g: %s", name, text_at(variant, "template"), priority, reason);
        else
            add_row(&others, "%s\tpriority %g\t%s%s %s", name, priority, status,
                    strcmp(status, "applies") == 0 ? ", but" : ":", reason);
    }
    if (!variants && *text_at(facts, "variant"))
        add_row(&chosen, "%s", text_at(facts, "variant"));
    print_rows("Variant", &chosen);
    print_rows("Not chosen", &others);
}

// A manifest on disk has only the values.
static void print_parameters(const json_t *facts) {
    const json_t *explained = json_object_get(facts, "parameters");
    json_t *params = json_object_get(facts, "params"), *value = nullptr;
    const char *name = nullptr;
    struct strings rows = {};
    json_object_foreach(params, name, value) {
        char *text = spell(value);
        for (size_t i = 0; i < json_array_size(explained); i++) {
            const json_t *about = json_array_get(explained, i);
            if (strcmp(text_at(about, "name"), name) == 0)
                add_row(&rows, "%s = %s\t%s\ttakes %s", name, text, text_at(about, "from"), text_at(about, "takes"));
        }
        if (!explained)
            add_row(&rows, "%s = %s", name, text);
        free(text);
    }
    if (!rows.count)
        add_row(&rows, "none");
    print_rows("Parameters", &rows);
}

static bool is_open(const json_t *facts, const char *buffer) {
    const json_t *names = json_object_get(facts, "open_layouts");
    for (size_t i = 0; i < json_array_size(names); i++)
        if (strcmp(json_string_value(json_array_get(names, i)), buffer) == 0)
            return true;
    return false;
}

static void print_buffers(const struct km_manifest *manifest, const json_t *facts) {
    struct strings rows = {};
    for (size_t i = 0; i < manifest->buffer_count; i++) {
        const struct km_buffer *buffer = &manifest->buffers[i];
        const json_t *json = json_array_get(json_object_get(facts, "buffers"), i);
        char *dims = spell_sizes(buffer->shape.dims, buffer->shape.rank);
        char *strides = spell_sizes(buffer->layout.strides, buffer->shape.rank);
        char *view = string_format("strides %s from %lld", strides, (long long)buffer->layout.offset);
        add_row(&rows, "%s\t%s\t%s\t%s\t%s%s\t%zu bytes", buffer->name, text_at(json, "role"), text_at(json, "type"),
                dims, buffer->layout.is_view ? view : text_at(json, "tag"),
                is_open(facts, buffer->name) ? ", the variant's choice" : "", buffer->bytes);
        free(view);
        free(strides);
        free(dims);
    }
    print_rows("Buffers", &rows);
}

static void print_launches(const struct km_manifest *manifest) {
    struct strings rows = {};
    for (const struct kernmint_launch *launch = manifest->launches;
         launch < manifest->launches + manifest->launch_count; launch++) {
        double items = 1, group = 1;
        for (int i = 0; i < 3; i++) {
            items *= (double)launch->global[i];
            group *= (double)launch->local[i];
        }
        add_row(&rows, "%s\t%.0f work-group%s of %.0f", launch->kernel, items / group, items == group ? "" : "s",
                group);
    }
    if (!rows.count)
        add_row(&rows, "none: the problem is empty");
    print_rows("Launches", &rows);
}

static void print_costs(const struct km_manifest *manifest, const json_t *facts) {
    const double bytes = json_number_value(json_object_get(facts, "bytes"));
    json_t *needs = json_object_get(facts, "needs"), *value = nullptr;
    const char *name = nullptr;
    struct strings rows = {};
    add_row(&rows, "%lld bytes for each work-group", manifest->needs.local_bytes);
    print_rows("Local memory", &rows);
    add_row(&rows, "%.0f operations on %.0f bytes, %.2f per byte", manifest->operations, bytes,
            bytes ? manifest->operations / bytes : 0);
    print_rows("Work", &rows);
    json_object_foreach(needs, name, value) {
        char *text = spell(value);
        if (*text && strcmp(name, "local_bytes") != 0)
            add_row(&rows, "%s\t%s", name, text);
        free(text);
    }
    print_rows("Needs", &rows);
}

// The caller frees it.
static char *spell_figure(const json_t *resources, const char *key) {
    const json_t *figure = json_object_get(resources, key);
    return figure ? spell(figure) : must(strdup("not told"));
}

static void print_device(const struct result *result, const json_t *facts) {
    static const char *const keys[] = {"registers", "spill_bytes", "private_bytes", "local_bytes"};
    const json_t *list = json_object_get(facts, "resources");
    struct strings rows = {};
    if (result->device)
        add_row(&rows, "%s%s", result->device->name, result->emulated ? ", emulating" : "");
    else
        add_row(&rows, "none: %s", text_at(facts, "not_built"));
    if (json_array_size(list))
        add_row(&rows, "\tregisters\tspilled bytes\tprivate bytes\tlocal bytes");
    for (size_t i = 0; i < json_array_size(list); i++) {
        char *figures[4];
        for (int key = 0; key < 4; key++)
            figures[key] = spell_figure(json_array_get(list, i), keys[key]);
        add_row(&rows, "%s\t%s\t%s\t%s\t%s", text_at(json_array_get(list, i), "kernel"), figures[0], figures[1],
                figures[2], figures[3]);
        for (int key = 0; key < 4; key++)
            free(figures[key]);
    }
    print_rows("Device", &rows);
}

void print_explanation(const struct result *result, json_t *facts) {
    const struct generated_kernel *kernel = &result->candidate.kernel;
    const struct km_manifest *manifest = &result->candidate.manifest;
    const char *summary = text_at(facts, "summary");
    printf("%s for %s%s%s\n", kernel->name, kernel->target, *summary ? ": " : "", summary);
    if (*kernel->problem)
        printf("  %-*s%s\n", LABEL_WIDTH, "Problem", kernel->problem);
    print_variants(facts);
    if (!kernel->skip) {
        print_parameters(facts);
        print_buffers(manifest, facts);
        print_launches(manifest);
        print_costs(manifest, facts);
        print_device(result, facts);
    }
    if (result->verdict != PASS)
        print_text_result(result);
}
