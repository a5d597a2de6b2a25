#include "cli/review/code.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define NOT_SHOWN SIZE_MAX

// Indentation and the kernel's name, where it is declared, play no part.
static void write_line(FILE *key, char sign, const struct diff_line *line, const char *stem) {
    const char *text = line->text + strspn(line->text, " "), *end = line->text + line->length;
    const char *declared = memmem(text, (size_t)(end - text), "void ", strlen("void "));
    const char *name = starts_with(text, "// ") ? text + strlen("// ") : declared ? declared + strlen("void ") : end;
    const size_t length = name < end && strncmp(name, basename(stem), name_length(stem)) == 0 ? name_length(stem) : 0;
    fputc(sign, key);
    fwrite(text, 1, (size_t)(name - text), key);
    fwrite(name + length, 1, (size_t)(end - name) - length, key);
}

static char *key_of(const struct diff *diff, size_t first, size_t last, const char *stem) {
    char *text = nullptr;
    size_t size = 0;
    FILE *key = must(open_memstream(&text, &size));
    for (const struct edit *edit = diff->edits + first; edit <= diff->edits + last; edit++)
        for (enum side side = OLD; side < SIDES; side++)
            for (size_t i = edit->begin[side]; i < edit->end[side]; i++)
                write_line(key, side == OLD ? '-' : '+', &diff->lines[side][i], stem);
    return text_of_stream(key, &text);
}

// Braces and blank lines say nothing without the edit next to them.
static bool has_words(const struct diff *diff, size_t index) {
    const struct edit *edit = &diff->edits[index];
    for (enum side side = OLD; side < SIDES; side++)
        for (size_t i = edit->begin[side]; i < edit->end[side]; i++)
            for (int column = 0; column < diff->lines[side][i].length; column++)
                if (isalnum((unsigned char)diff->lines[side][i].text[column]))
                    return true;
    return false;
}

// Whether an edit lies in the part of a source's opening comment that restates the manifest.
static bool restates_manifest(const struct diff *diff, const struct edit *edit) {
    for (enum side side = OLD; side < SIDES; side++) {
        size_t begin = SIZE_MAX, end = 0;
        for (; end < diff->line_counts[side] && starts_with(diff->lines[side][end].text, "//"); end++)
            begin = starts_with(diff->lines[side][end].text, "// Problem:") ? end : begin;
        if (edit->begin[side] < begin || edit->end[side] > end)
            return false;
    }
    return true;
}

static bool has_aspect(const json_t *meaning, const char *aspect) {
    for (size_t i = 0; i < json_array_size(meaning); i++)
        if (strcmp(json_string_value(json_object_get(json_array_get(meaning, i), "aspect")), aspect) == 0)
            return true;
    return false;
}

static size_t record(struct code_changes *code, const char *key, const char *stem, struct example *example) {
    const json_t *known = json_object_get(code->indices, key);
    const size_t index = known ? (size_t)json_integer_value(known) : code->count;
    if (!known) {
        json_object_set_new_nocheck(code->indices, key, json_integer((json_int_t)index));
        code->changes = array_grow(code->changes, code->count, sizeof *code->changes);
        code->changes[code->count++] = (struct code_change){.example = example};
    }
    struct strings *stems = &code->changes[index].stems;
    if (!stems->count || strcmp(stems->items[stems->count - 1], stem) != 0)
        strings_add(stems, stem);
    return index;
}

static void example_free(struct example *example) {
    diff_free(&example->diff);
    free(example->path);
    free(example->texts[OLD]);
    free(example->texts[NEW]);
    free(example->edits);
    free(example);
}

static void add_part(struct code_changes *code, const struct pair *pair, enum part part, const json_t *meaning) {
    struct example *example = must(calloc(1, sizeof *example));
    example->path = string_format("%s%s", pair->stem, part_extensions[part]);
    for (enum side side = OLD; side < SIDES; side++)
        example->texts[side] = must(strdup(pair->texts[side][part]));
    const struct diff *diff = &example->diff;
    example->diff = diff_texts(example->texts[OLD], example->texts[NEW]);
    example->edits = must(calloc(diff->edit_count + 1, sizeof *example->edits));

    const bool is_told = json_array_size(meaning) && pair->manifests[OLD] && pair->manifests[NEW];
    const bool is_rewritten = has_aspect(meaning, "variant"); // what it has in common with others is then chance
    const size_t known = code->count;
    for (size_t first = 0, last = 0; first < diff->edit_count; first = ++last) {
        example->edits[first].change = NOT_SHOWN;
        if (is_told && restates_manifest(diff, &diff->edits[first]))
            continue;
        while (last + 1 < diff->edit_count &&
               (is_rewritten || !has_words(diff, last + 1) || (last == first && !has_words(diff, first))))
            last++;
        char *key = key_of(diff, first, last, pair->stem);
        const size_t next = code->count, index = record(code, key, pair->stem, example);
        for (size_t i = first; i <= last; i++)
            example->edits[i] = (struct edit_use){index, index == next};
        free(key);
    }
    if (code->count == known) {
        example_free(example);
        return;
    }
    code->examples = array_grow(code->examples, code->example_count, sizeof(struct example *));
    code->examples[code->example_count++] = example;
}

static bool is_edited(const struct pair *pair, enum part part) {
    return pair->texts[OLD][part] && pair->texts[NEW][part] && pair_differs_in(pair, part);
}

// A header repeats the source and the manifest, so it is shown only if it alone has changed.
void code_add(struct code_changes *code, const struct pair *pair, const json_t *meaning) {
    code->indices = code->indices ? code->indices : must(json_object());
    const bool is_repeated = is_edited(pair, SOURCE) || is_edited(pair, MANIFEST);
    for (enum part part = 0; part < PARTS; part++)
        if (is_edited(pair, part) && (part == SOURCE || (part == MANIFEST ? !json_array_size(meaning) : !is_repeated)))
            add_part(code, pair, part, meaning);
}

static bool is_in(const struct code_section *section, const struct code_change *change) {
    bool is_same = section->example == change->example && section->stems->count == change->stems.count;
    for (size_t i = 0; is_same && i < change->stems.count; i++)
        is_same = strcmp(section->stems->items[i], change->stems.items[i]) == 0;
    return is_same;
}

static int widest_first(const void *first, const void *second) {
    const struct code_section *a = first, *b = second;
    if (a->stems->count != b->stems->count)
        return a->stems->count > b->stems->count ? -1 : 1;
    return a->first_change < b->first_change ? -1 : 1;
}

void code_group(struct code_changes *code) {
    code->sections = must(calloc(code->count + 1, sizeof *code->sections));
    code->first_of_section = must(calloc(code->count + 1, sizeof *code->first_of_section));
    for (size_t i = 0, first_of_example = 0; i < code->count; i++) {
        const struct code_change *change = &code->changes[i];
        if (i && change->example != change[-1].example)
            first_of_example = code->section_count;
        struct code_section *section = code->sections + first_of_example;
        while (section->stems && !is_in(section, change))
            section++;
        if (!section->stems)
            code->sections[code->section_count++] = (struct code_section){&change->stems, change->example, i};
        code->first_of_section[i] = section->first_change;
    }
    qsort(code->sections, code->section_count, sizeof *code->sections, widest_first);
}

static bool has_edit(const struct code_changes *code, const struct code_section *section, size_t edit) {
    const size_t change = section->example->edits[edit].change;
    return change != NOT_SHOWN && code->first_of_section[change] == section->first_change;
}

void code_print(const struct code_changes *code, const struct code_section *section, FILE *stream) {
    const struct example *example = section->example;
    struct strings repeats = {};
    for (size_t first = 0, last = 0; first < example->diff.edit_count; first = ++last) {
        if (!has_edit(code, section, first))
            continue;
        bool has_news = example->edits[first].is_new;
        while (diff_joins_previous(&example->diff, last + 1) && has_edit(code, section, last + 1))
            has_news |= example->edits[++last].is_new;
        char *line = string_format("%zu", example->diff.edits[first].begin[NEW] + 1);
        has_news ? diff_print_hunk(&example->diff, first, last, stream) : strings_add(&repeats, line);
        free(line);
    }
    for (size_t i = 0; i < repeats.count; i++)
        fprintf(stream, "%s%s%s", i ? ", " : "(again at line ", repeats.items[i], i + 1 < repeats.count ? "" : ")\n");
    strings_free(&repeats);
}

void code_free(struct code_changes *code) {
    for (size_t i = 0; i < code->count; i++)
        strings_free(&code->changes[i].stems);
    for (size_t i = 0; i < code->example_count; i++)
        example_free(code->examples[i]);
    free(code->changes);
    free((void *)code->examples);
    free(code->sections);
    free(code->first_of_section);
    json_decref(code->indices);
}
