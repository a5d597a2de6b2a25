#include "generator/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/depfile.h"
#include "generator/diff.h"
#include "generator/files.h"
#include "generator/stamp.h"

enum { FILE_LIMIT = 256 << 20 };

enum state { MISSING, CURRENT, OURS, FOREIGN };

// Files written under temporary names, and the names that they will get.
struct staging {
    struct strings temporary, final;
};

static enum status io_failure(const char *action, const char *path) {
    return complain(STATUS_UNAVAILABLE, "kernmint: cannot %s %s: %s", action, path, strerror(errno));
}

enum status output_add(struct output *output, const char *file_name, const char *text) {
    if (!output->spool) {
        signal(SIGXFSZ, SIG_IGN); // a size limit is then an error like a full disk
        output->spool = tmpfile();
    }
    if (!output->spool || fwrite(text, strlen(text) + 1, 1, output->spool) != 1)
        return io_failure("write", "a temporary file");
    char *path = path_join(output->folder, file_name);
    strings_add(&output->paths, path);
    free(path);
    return STATUS_OK;
}

enum status output_add_depfile(struct output *output, const char *path, const char *target,
                               const struct strings *files_read) {
    const struct strings targets = target ? (struct strings){(char **)&target, 1} : output->paths;
    output->depfile = must(strdup(path));
    output->depfile_text = depfile_text(&targets, files_read);
    return output->depfile_text ? STATUS_OK : STATUS_BAD_INPUT;
}

// How the file at `path` relates to `text`, which may be nullptr. Links and folders are never ours.
static enum state state_of(const struct output *output, const char *path, const char *text) {
    struct stat file;
    if (lstat(path, &file) != 0)
        return MISSING;
    size_t size = 0;
    char *old = S_ISREG(file.st_mode) ? file_read(path, FILE_LIMIT, &size) : nullptr;
    enum state state = FOREIGN;
    if (old && text && size == strlen(text) && strcmp(old, text) == 0)
        state = CURRENT;
    else if (old && (path == output->depfile ? is_depfile(old) : has_stamp(basename(path), old)))
        state = OURS;
    free(old);
    return state;
}

bool output_is_current(const struct output *output, const char *file_name, const char *text) {
    char *path = path_join(output->folder, file_name);
    const bool is_current = state_of(output, path, text) == CURRENT;
    free(path);
    return is_current;
}

typedef enum status visitor(const struct output *output, const char *path, const char *text, void *context);

// Visits every file until one gives a status worse than STATUS_FAILED.
static enum status visit_files(const struct output *output, visitor *visit, void *context) {
    if (!output->spool)
        return STATUS_OK;
    if (fseek(output->spool, 0, SEEK_SET) != 0)
        return io_failure("write", "a temporary file");
    enum status worst = STATUS_OK;
    char *text = nullptr;
    size_t capacity = 0;
    for (size_t i = 0; i < output->paths.count && worst <= STATUS_FAILED; i++) {
        const enum status status = getdelim(&text, &capacity, '\0', output->spool) > 0
                                       ? visit(output, output->paths.items[i], text, context)
                                       : io_failure("read", "a temporary file");
        worst = status ? status : worst;
    }
    free(text);
    return worst;
}

// Generated files in the folder that are not among this run's. Sorts the paths.
static struct strings find_orphans(struct output *output) {
    struct strings names = {}, orphans = {};
    folder_list(output->folder, &names);
    strings_sort(&output->paths);
    for (size_t i = 0, next = 0; i < names.count; i++) {
        char *path = path_join(output->folder, names.items[i]);
        while (next < output->paths.count && strcmp(output->paths.items[next], path) < 0)
            next++;
        const bool wanted = next < output->paths.count && strcmp(output->paths.items[next], path) == 0;
        if (!wanted && state_of(output, path, nullptr) == OURS)
            strings_add(&orphans, path);
        free(path);
    }
    strings_free(&names);
    return orphans;
}

static enum status compare(const struct output *output, const char *path, const char *text, void *report) {
    const enum state state = state_of(output, path, text);
    if (state == CURRENT)
        return STATUS_OK;
    struct stat file;
    size_t size = 0;
    char *old = stat(path, &file) == 0 && S_ISREG(file.st_mode) ? file_read(path, FILE_LIMIT, &size) : nullptr;
    if (old && strlen(old) != size)
        fprintf(report, "Binary file %s differs\n", path);
    else
        print_diff(path, old, text, report);
    const char *cause = old && strstr(old, "\r\n") ? ": it has CRLF line ends, as git's autocrlf gives" : "";
    free(old);
    fflush(report);
    if (state == MISSING || !text)
        return complain(STATUS_FAILED, "%s is %s", path, text ? "missing" : "an orphan");
    return complain(STATUS_FAILED, "%s is stale%s", path, cause);
}

enum status output_check(struct output *output, bool prune, FILE *report) {
    const int lock = folder_lock(output->folder, LOCK_SH);
    enum status status = visit_files(output, compare, report);
    struct strings orphans = prune && status <= STATUS_FAILED ? find_orphans(output) : (struct strings){};
    for (size_t i = 0; i < orphans.count; i++)
        status = compare(output, orphans.items[i], nullptr, report);
    strings_free(&orphans);
    if (lock >= 0)
        close(lock);
    return status;
}

static enum status stage(const struct output *output, const char *path, const char *text, void *context) {
    const enum state state = state_of(output, path, text);
    if (state == CURRENT)
        return STATUS_OK;
    if (state == FOREIGN)
        return complain(STATUS_BAD_INPUT, "%s:1: kernmint did not generate this file, and will not overwrite it", path);
    struct staging *staging = context;
    char *folder = path_folder(path);
    char *temporary = string_format("%s/" STAGED "%d-%zu", folder, getpid(), staging->final.count);
    FILE *file = fopen(temporary, "wx");
    if (file) {
        strings_add(&staging->temporary, temporary);
        strings_add(&staging->final, path);
    }
    const bool written = file && fputs(text, file) >= 0;
    const enum status status = (file && fclose(file) != 0) || !written ? io_failure("write", path) : STATUS_OK;
    free(temporary);
    free(folder);
    return status;
}

// Removes what a run that was killed while staging left behind.
static void remove_abandoned(const char *folder) {
    DIR *entries = opendir(folder);
    if (!entries)
        return;
    const int descriptor = dirfd(entries);
    for (const struct dirent *entry; descriptor >= 0 && (entry = readdir(entries));) {
        const char *name = entry->d_name;
        const pid_t owner = starts_with(name, STAGED) ? (pid_t)strtol(name + strlen(STAGED), nullptr, 10) : 0;
        if (owner == getpid() || (owner > 0 && kill(owner, 0) != 0 && errno == ESRCH))
            unlinkat(descriptor, name, 0);
    }
    closedir(entries);
}

static enum status write_files(struct output *output) {
    struct staging staging = {};
    enum status status = visit_files(output, stage, &staging);
    if (!status && output->depfile)
        status = stage(output, output->depfile, output->depfile_text, &staging);
    for (size_t i = 0; i < staging.final.count; i++) {
        if (!status && rename(staging.temporary.items[i], staging.final.items[i]) != 0)
            status = io_failure("replace", staging.final.items[i]);
        if (status)
            unlink(staging.temporary.items[i]);
    }
    strings_free(&staging.temporary);
    strings_free(&staging.final);
    return status;
}

enum status output_commit(struct output *output, bool prune) {
    const int lock = folder_create(output->folder) ? folder_lock(output->folder, LOCK_EX) : -1;
    if (lock < 0)
        return io_failure("create", output->folder);
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before); // Ctrl-C waits until the folder is consistent

    remove_abandoned(output->folder);
    enum status status = write_files(output);
    struct strings orphans = prune && !status ? find_orphans(output) : (struct strings){};
    for (size_t i = 0; i < orphans.count; i++)
        if (unlink(orphans.items[i]) != 0)
            status = io_failure("delete", orphans.items[i]);
    strings_free(&orphans);

    close(lock);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    return status;
}

void output_free(struct output *output) {
    if (output->spool)
        fclose(output->spool);
    strings_free(&output->paths);
    free(output->depfile);
    free(output->depfile_text);
}
