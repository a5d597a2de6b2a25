#include "generator/tuning.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "generator/files.h"

#define FORMAT_KEY "kernmint_tuning_format"

enum { FORMAT = 1 };

int tuning_compare(const void *left, const void *right) {
    const struct tuning_entry *a = left, *b = right;
    int order = strverscmp(a->problem, b->problem);
    order = order ? order : strcmp(a->target, b->target);
    return order ? order : strcmp(a->fixed, b->fixed);
}

static void sort(struct tuning *tuning) {
    if (tuning->count)
        qsort(tuning->entries, tuning->count, sizeof *tuning->entries, tuning_compare);
}

static void append(struct tuning *tuning, const struct tuning_entry *entry) {
    tuning->entries = array_grow(tuning->entries, tuning->count, sizeof *entry);
    tuning->entries[tuning->count++] = *entry;
}

static enum status check_header(const char *path, size_t line, const json_t *header) {
    const json_int_t format = json_integer_value(json_object_get(header, FORMAT_KEY));
    if (format > FORMAT)
        return complain(STATUS_BAD_INPUT, "%s:%zu: this tuning file has format %lld, which needs a newer kernmint",
                        path, line, format);
    if (format != FORMAT)
        return complain(STATUS_BAD_INPUT, "%s:%zu: not a tuning file: it must start with {\"" FORMAT_KEY "\": %d}",
                        path, line, FORMAT);
    return STATUS_OK;
}

static enum status add_entry(const char *path, size_t line, json_t *json, struct tuning *tuning) {
    struct tuning_entry entry = {.fixed = "", .device = "", .line = line};
    json_error_t error;
    if (json_unpack_ex(json, &error, JSON_STRICT, "{ss ss s?s s?s s?F s?F s?s s?{ss ss}}", "problem", &entry.problem,
                       "target", &entry.target, "fixed", &entry.fixed, "choice", &entry.choice, "time_us",
                       &entry.microseconds, "default_us", &entry.default_microseconds, "device", &entry.device,
                       "resume", "from", &entry.resume_from, "tried", &entry.tried))
        return complain(STATUS_BAD_INPUT, "%s:%zu: bad tuning entry: %s", path, line, error.text);
    append(tuning, &entry);
    return STATUS_OK;
}

static size_t count_lines(const char *text, size_t length) {
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += text[i] == '\n';
    return count;
}

// A stream of JSON objects, however they are laid out.
static enum status parse(const char *path, const char *text, struct tuning *tuning) {
    enum status status = STATUS_OK;
    for (size_t line = 1; !status;) {
        const size_t blanks = strspn(text, " \t\n");
        line += count_lines(text, blanks);
        text += blanks;
        text += starts_with(text, "\uFEFF{") ? strlen("\uFEFF") : 0; // of a file that was appended
        if (!*text)
            break;
        json_error_t error;
        json_t *json = json_loads(text, JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &error);
        const bool is_first = json_array_size(tuning->texts) == 0;
        if (!json && starts_with(text, "<<<<<<<"))
            return complain(STATUS_BAD_INPUT, "%s:%zu: an unresolved merge conflict", path, line);
        if (!json)
            return is_first ? check_header(path, line, nullptr)
                            : complain(STATUS_BAD_INPUT, "%s:%zu: bad tuning entry: %s", path, line, error.text);
        json_array_append_new(tuning->texts, json);
        const bool is_header = is_first || json_object_get(json, FORMAT_KEY); // files may have been concatenated
        status = is_header ? check_header(path, line, json) : add_entry(path, line, json, tuning);
        line += count_lines(text, (size_t)error.position);
        text += error.position;
    }
    return status;
}

enum status tuning_read(const char *path, struct tuning *tuning) {
    *tuning = (struct tuning){.texts = must(json_array())};
    const char *cause = nullptr;
    char *text = file_read_text(path, &cause);
    if (!text)
        return complain(STATUS_BAD_INPUT, "%s:1: cannot read this tuning file: %s", path, cause);
    enum status status = parse(path, text, tuning);
    free(text);
    sort(tuning);
    for (size_t i = 1; !status && i < tuning->count; i++)
        if (tuning_compare(&tuning->entries[i - 1], &tuning->entries[i]) == 0)
            status = complain(STATUS_BAD_INPUT, "%s:%zu: line %zu is for the same kernel; delete one of the two", path,
                              tuning->entries[i].line, tuning->entries[i - 1].line);
    return status;
}

void tuning_free(struct tuning *tuning) {
    free(tuning->entries);
    json_decref(tuning->texts);
    *tuning = (struct tuning){};
}

const struct tuning_entry *tuning_find(const struct tuning *tuning, const struct tuning_entry *key) {
    return tuning->count ? bsearch(key, tuning->entries, tuning->count, sizeof *key, tuning_compare) : nullptr;
}

static char *text_of(const struct tuning *tuning) {
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = must(open_memstream(&text, &size));
    fprintf(stream, "{\"" FORMAT_KEY "\": %d}\n", FORMAT);
    for (size_t i = 0; i < tuning->count; i++) {
        const struct tuning_entry *entry = &tuning->entries[i];
        json_t *resume =
            json_pack("{ss ss}", "from", entry->resume_from, "tried", entry->tried); // nullptr without them
        json_t *json = must(json_pack("{ss ss ss* ss* sf sf ss so*}", "problem", entry->problem, "target",
                                      entry->target, "fixed", *entry->fixed ? entry->fixed : nullptr, "choice",
                                      entry->choice, "time_us", entry->microseconds, "default_us",
                                      entry->default_microseconds, "device", entry->device, "resume", resume));
        json_dumpf(json, stream, JSON_REAL_PRECISION(6));
        fputc('\n', stream);
        json_decref(json);
    }
    return text_of_stream(stream, &text);
}

static enum status complain_of_writing(const char *path) {
    return complain(STATUS_UNAVAILABLE, "kernmint: cannot write %s: %s", path, strerror(errno));
}

static enum status update(const char *path, const struct tuning_entry *entry) {
    struct tuning tuning = {};
    enum status status = tuning_read(path, &tuning);
    const struct tuning_entry *old = entry ? tuning_find(&tuning, entry) : nullptr;
    if (old)
        tuning.entries[old - tuning.entries] = *entry;
    else if (entry)
        append(&tuning, entry);
    sort(&tuning);
    char *text = text_of(&tuning);
    if (!status && !file_replace(path, text))
        status = complain_of_writing(path);
    free(text);
    tuning_free(&tuning);
    return status;
}

enum status tuning_save(const char *path, const struct tuning_entry *entry) {
    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666); // also where a link points; empty is valid
    if (file < 0)
        return complain_of_writing(path);
    close(file);
    char *real = realpath(path, nullptr), *folder = path_folder(real ? real : path);
    const int lock = folder_lock(folder, LOCK_EX); // another run may be saving other entries
    const enum status status = update(path, entry);
    if (lock >= 0)
        close(lock);
    free(folder);
    free(real);
    return status;
}
