#include "generator/batch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "generator/files.h"

// Files can include each other many times over, so the totals have limits too.
enum { MAX_DEPTH = 32, MAX_INCLUDES = 10000, MAX_WORDS = 2000000, MAX_SETTINGS = 100000, MAX_TEXT_MIB = 64 };
enum { MAX_PATTERNS = 1000 };

static const char blanks[] = " \t\n\v\f";

struct word {
    char *text;
    const char *file;
    size_t line;
};

struct reader {
    struct batch *batch;
    const char *driver;
    const struct batch_option *options;
    const regex_t *pattern;
    struct strings folders;
    struct stat open_files[MAX_DEPTH];
    size_t depth, includes, words, settings, text_size;
};

static enum status read_word(struct reader *reader, struct word word);

static void *keep(struct batch *batch, void *allocation) {
    batch->allocations = array_grow(batch->allocations, batch->allocation_count, sizeof *batch->allocations);
    return batch->allocations[batch->allocation_count++] = must(allocation);
}

static enum status over_limit(struct word word, int limit, const char *what) {
    return complain(STATUS_BAD_INPUT, "%s:%zu: exceeded the limit of %d %s", word.file, word.line, limit, what);
}

bool batch_is_driver(const char *word) {
    static const char *const drivers[] = {"--conv", "--deconv", "--binary", "--reorder"};
    for (size_t i = 0; i < sizeof drivers / sizeof *drivers; i++)
        if (strcmp(word, drivers[i]) == 0)
            return true;
    return false;
}

// Splits a comma list in place. An empty text has no items.
static const struct strings *split_values(struct batch *batch, char *text) {
    struct strings *values = keep(batch, calloc(1, sizeof *values));
    if (!*text)
        return values;
    while (text) {
        values->items = array_grow(values->items, values->count, sizeof *values->items);
        values->items[values->count++] = strsep(&text, ",");
    }
    keep(batch, values->items);
    return values;
}

// Earlier descriptors still point to the old list, so this makes a new one, with the latest option first.
static void replace_option(struct reader *reader, const char *name, const struct strings *values) {
    struct batch_option list[BATCH_MAX_OPTIONS + 1] = {{name, values, nullptr}};
    size_t count = values->count > 0;
    for (const struct batch_option *old = reader->options; old && count < BATCH_MAX_OPTIONS; old = old->next)
        if (strcmp(old->name, name) != 0)
            list[count++] = *old;
    struct batch_option *kept = count ? keep(reader->batch, calloc(count, sizeof *kept)) : nullptr;
    for (size_t i = 0; i < count; i++)
        kept[i] = (struct batch_option){list[i].name, list[i].values, i + 1 < count ? &kept[i + 1] : nullptr};
    reader->options = kept;
}

static enum status read_option(struct reader *reader, struct word word) {
    if (++reader->settings > MAX_SETTINGS)
        return over_limit(word, MAX_SETTINGS, "options");
    struct batch *batch = reader->batch;
    char *equals = strchrnul(word.text, '=');
    const char *name = keep(batch, strndup(word.text, (size_t)(equals - word.text) + (*equals != 0)));
    const struct strings *values = split_values(batch, equals + (*equals != 0));
    char *where = string_format("%s:%zu", word.file, word.line);
    bool multiplies = false;
    const enum status status = batch->check_option(batch->context, where, reader->driver, name, values, &multiplies);
    free(where);
    if (!status && multiplies)
        replace_option(reader, name, values);
    return status;
}

static enum status read_pattern(struct reader *reader, struct word word, const char *text) {
    struct batch *batch = reader->batch;
    if (batch->pattern_count == MAX_PATTERNS)
        return over_limit(word, MAX_PATTERNS, "--match options");
    regex_t *pattern = keep(batch, malloc(sizeof *pattern));
    const int error = regcomp(pattern, text, REG_NOSUB);
    if (error) {
        char cause[100];
        regerror(error, pattern, cause, sizeof cause);
        return complain(STATUS_BAD_INPUT, "%s:%zu: --match needs a regular expression: %s", word.file, word.line,
                        cause);
    }
    batch->patterns = array_grow(batch->patterns, batch->pattern_count, sizeof(regex_t *));
    reader->pattern = batch->patterns[batch->pattern_count++] = pattern;
    return STATUS_OK;
}

static enum status read_descriptor(struct reader *reader, struct word word) {
    struct batch *batch = reader->batch;
    size_t count = 1;
    for (const struct batch_option *option = reader->options; option && count <= BATCH_MAX_PROBLEMS;
         option = option->next)
        count *= option->values->count;
    if (batch->problem_count + count > BATCH_MAX_PROBLEMS)
        return over_limit(word, BATCH_MAX_PROBLEMS, "problems");
    batch->descriptors = array_grow(batch->descriptors, batch->descriptor_count, sizeof *batch->descriptors);
    batch->descriptors[batch->descriptor_count++] = (struct batch_descriptor){
        reader->driver, word.text, word.file, word.line, batch->problem_count, reader->options, reader->pattern};
    batch->problem_count += count;
    return STATUS_OK;
}

// Reads the words of a file's text, joining those around a backslash in place.
static enum status read_text(struct reader *reader, char *at, const char *file) {
    struct word word = {nullptr, file, 1};
    char *word_end = nullptr;
    bool joins = false;
    for (size_t line = 1; *at;) {
        const size_t length = strcspn(at, *at == '#' ? "\n" : blanks);
        if (*at == '#' || length == 0) {
            line += *at == '\n';
            at += length ? length : 1;
            continue;
        }
        const bool continues = at[length - 1] == '\\';
        if (word.text && !joins && !(continues && length == 1)) {
            *word_end = '\0';
            const enum status status = read_word(reader, word);
            if (status)
                return status;
            word.text = nullptr;
        }
        if (!word.text)
            word = (struct word){word_end = at, file, line};
        word_end = (char *)memmove(word_end, at, length - continues) + length - continues;
        joins = continues;
        at += length;
    }
    if (!word.text)
        return STATUS_OK;
    *word_end = '\0';
    return read_word(reader, word);
}

// As benchdnn does: the name as given, then in the folders of the files opened so far.
static const char *locate(struct reader *reader, const char *name, struct stat *file) {
    for (size_t i = 0; i <= reader->folders.count; i++) {
        char *path = i ? path_join(reader->folders.items[i - 1], name) : must(strdup(name));
        if (stat(path, file) == 0)
            return keep(reader->batch, path);
        free(path);
    }
    return name;
}

static enum status read_file(struct reader *reader, struct word word, const char *name) {
    struct stat file = {};
    const char *path = locate(reader, name, &file), *cause = nullptr;
    for (const struct stat *open = reader->open_files; open < reader->open_files + reader->depth; open++)
        if (open->st_dev == file.st_dev && open->st_ino == file.st_ino)
            return complain(STATUS_BAD_INPUT, "%s:%zu: %s includes itself", word.file, word.line, path);
    if (reader->depth == MAX_DEPTH)
        return over_limit(word, MAX_DEPTH, "nested batch files");
    if (++reader->includes > MAX_INCLUDES)
        return over_limit(word, MAX_INCLUDES, "batch files read");
    char *text = file_read_text(path, &cause);
    if (!text)
        return complain(STATUS_BAD_INPUT, "%s:%zu: cannot read %s: %s", word.file, word.line, path, cause);
    keep(reader->batch, text);
    if ((reader->text_size += strlen(text)) > (size_t)MAX_TEXT_MIB << 20)
        return over_limit(word, MAX_TEXT_MIB, "MiB of batch files");

    char *folder = path_folder(path);
    strings_add_new(&reader->folders, folder);
    strings_add_new(&reader->batch->files, path);
    free(folder);
    reader->open_files[reader->depth++] = file;
    const enum status status = read_text(reader, text, path);
    reader->depth--;
    return status;
}

static enum status read_word(struct reader *reader, struct word word) {
    if (++reader->words > MAX_WORDS)
        return over_limit(word, MAX_WORDS, "words");
    if (batch_is_driver(word.text) || strcmp(word.text, "--reset") == 0) {
        reader->driver = batch_is_driver(word.text) ? word.text + 2 : reader->driver;
        reader->options = nullptr;
        reader->pattern = nullptr;
    } else if (starts_with(word.text, "--match=")) {
        return read_pattern(reader, word, word.text + strlen("--match="));
    } else if (starts_with(word.text, "--batch=")) {
        return read_file(reader, word, word.text + strlen("--batch="));
    } else if (*word.text) {
        return *word.text == '-' ? read_option(reader, word) : read_descriptor(reader, word);
    }
    return STATUS_OK;
}

enum status batch_read(struct batch *batch, const struct strings *arguments) {
    struct reader reader = {.batch = batch, .driver = ""};
    enum status status = STATUS_OK;
    for (size_t i = 0; !status && i < arguments->count; i++)
        status = read_word(&reader, (struct word){keep(batch, strdup(arguments->items[i])), COMMAND_LINE, 1});
    strings_free(&reader.folders);
    return status;
}

struct batch_problem batch_problem(const struct batch *batch, size_t index) {
    size_t low = 0;
    for (size_t high = batch->descriptor_count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(batch->descriptors[middle].first <= index ? &low : &high) = middle;
    }
    struct batch_problem problem = {.descriptor = &batch->descriptors[low]};
    index -= problem.descriptor->first;
    for (const struct batch_option *option = problem.descriptor->options; option; option = option->next) {
        problem.names[problem.option_count] = option->name;
        problem.values[problem.option_count++] = option->values->items[index % option->values->count];
        index /= option->values->count;
    }
    return problem;
}

bool batch_matches(const struct batch *batch, size_t index) {
    const struct batch_problem problem = batch_problem(batch, index);
    if (!problem.descriptor->pattern)
        return true;
    char *line = nullptr;
    size_t size = 0;
    FILE *stream = must(open_memstream(&line, &size));
    fprintf(stream, "--%s ", problem.descriptor->driver);
    for (size_t i = problem.option_count; i-- > 0;)
        fprintf(stream, "%s%s ", problem.names[i], problem.values[i]);
    fputs(problem.descriptor->text, stream);
    const bool matches = regexec(problem.descriptor->pattern, text_of_stream(stream, &line), 0, nullptr, 0) == 0;
    free(line);
    return matches;
}

void batch_free(struct batch *batch) {
    for (size_t i = 0; i < batch->pattern_count; i++)
        regfree(batch->patterns[i]);
    free(batch->patterns);
    for (size_t i = 0; i < batch->allocation_count; i++)
        free(batch->allocations[i]);
    free(batch->allocations);
    free(batch->descriptors);
    strings_free(&batch->files);
}
