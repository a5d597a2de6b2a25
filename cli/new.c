#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/report.h"
#include "cli/spelling.h"
#include "generator/files.h"
#include "generator/roots.h"

static bool create_file(const char *path, const char *text) {
    char *folder = path_folder(path);
    FILE *file = folder_create(folder) ? fopen(path, "wxe") : nullptr;
    const bool is_written = file && fputs(text, file) >= 0, ok = file && fclose(file) == 0 && is_written;
    const int error = errno;
    if (file && !ok)
        unlink(path);
    free(folder);
    errno = error;
    return ok;
}

// All of them or none. `items` is as generator_start() gives it.
static enum status create_files(const struct strings *paths, const struct strings *items) {
    struct stat status;
    for (size_t i = 0; i < paths->count; i++)
        if (lstat(paths->items[i], &status) == 0)
            return complain(STATUS_BAD_INPUT, "kernmint: %s exists already; choose another name", paths->items[i]);
    for (size_t i = 0; i < paths->count; i++) {
        if (create_file(paths->items[i], items->items[2 * i + 1]))
            continue;
        complain(STATUS_UNAVAILABLE, "kernmint: cannot write %s: %s", paths->items[i], strerror(errno));
        while (i--)
            unlink(paths->items[i]);
        return STATUS_UNAVAILABLE;
    }
    return STATUS_OK;
}

// A spec among the arguments is named within the template folders.
static char *command_to_try(const struct strings *folders, const char *arguments) {
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = must(open_memstream(&text, &size));
    struct strings words = {};
    strings_split(&words, arguments, " ");
    fputs("kernmint verify", stream);
    for (size_t i = 0; i < folders->count; i++)
        print_argument(stream, " -I", folders->items[i]);
    for (size_t i = 0; i < words.count; i++) {
        char *spec = nullptr;
        for (size_t folder = 0; !spec && ends_with(words.items[i], ".lua") && folder < folders->count; folder++)
            spec = root_path(folders->items[folder], words.items[i]);
        print_argument(stream, "", spec ? spec : words.items[i]);
        free(spec);
    }
    strings_free(&words);
    return text_of_stream(stream, &text);
}

static void report(const struct options *options, const struct strings *paths, const char *command) {
    json_t *files = must(json_array());
    for (size_t i = 0; i < paths->count; i++) {
        json_array_append_new(files, json_string(paths->items[i]));
        if (!options->json)
            printf("wrote %s\n", paths->items[i]);
    }
    if (options->json)
        print_json_line(json_pack("{sO so?}", "files", files, "command", json_string(command)));
    else
        printf("To try it:\n  %s\n", command);
    json_decref(files);
}

static enum status run(const struct options *options) {
    char *const *words = options->words.items;
    const bool is_variant = options->words.count == 3 && strcmp(words[0], "variant") == 0;
    if (!is_variant && !(options->words.count == 2 && strcmp(words[0], "op") == 0))
        return complain(STATUS_BAD_INPUT, "kernmint: new takes `variant OP NAME` or `op NAME`, for example: %s",
                        new_command.example);
    const struct strings *given = &options->generator.include_dirs;
    const char *folder = options->output_dir ? options->output_dir : given->count ? given->items[0] : ".";
    struct strings folders = {}, items = {}, paths = {};
    struct generator_options search = {}; // the folder itself may not be there yet
    strings_add(&folders, folder);
    for (size_t i = 0; i < given->count; i++)
        strings_add_new(&folders, given->items[i]);
    for (size_t i = !is_folder(folder); i < folders.count; i++)
        strings_add(&search.include_dirs, folders.items[i]);

    struct generator *generator = nullptr;
    enum status status = generator_open(&search, &generator);
    status = status ? status : generator_start(generator, words[1], is_variant ? words[2] : nullptr, &items);
    generator_close(generator);
    for (size_t i = 0; i + 1 < items.count; i += 2) {
        char *path = path_join(folder, items.items[i]);
        strings_add(&paths, path);
        free(path);
    }
    if (!status && !(status = create_files(&paths, &items))) {
        char *command = command_to_try(&folders, items.items[items.count - 1]);
        report(options, &paths, command);
        free(command);
    }
    strings_free(&search.include_dirs);
    strings_free(&folders);
    strings_free(&items);
    strings_free(&paths);
    return status;
}

const struct command new_command = {
    .name = "new",
    .summary = "Write a working start for a variant or an op, in a template folder of your own.",
    .example = "kernmint new -I mine variant binary by_runs",
    .takes = TAKES_WORDS,
    .run = run,
};
