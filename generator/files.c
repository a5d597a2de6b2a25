#include "generator/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TEXT_LIMIT = 16 << 20 };

char *file_read(const char *path, size_t limit, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return nullptr;
    char *bytes = nullptr, chunk[16384];
    FILE *copy = must(open_memstream(&bytes, size));
    int error = 0;
    for (size_t total = 0; !error && !feof(file);) {
        const size_t count = fread(chunk, 1, sizeof chunk, file);
        total += count;
        if (ferror(file) || fwrite(chunk, 1, count, copy) != count)
            error = errno;
        else if (total > limit)
            error = EFBIG;
    }
    fclose(file);
    fclose(copy);
    if (!error)
        return must(bytes);
    free(bytes);
    errno = error;
    return nullptr;
}

char *file_read_text(const char *path, const char **cause) {
    size_t size = 0;
    char *text = file_read(path, TEXT_LIMIT, &size);
    if (!text) {
        *cause = errno == EFBIG ? "it exceeds the limit of 16 MiB" : strerror(errno);
        return nullptr;
    }
    if (strlen(text) != size) {
        *cause = "it is binary or UTF-16; save it as UTF-8 text";
        free(text);
        return nullptr;
    }
    if (starts_with(text, "\xEF\xBB\xBF"))
        memmove(text, text + 3, size - 2);
    char *to = strchrnul(text, '\r');
    for (const char *from = to; *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    *to = '\0';
    return text;
}

bool file_replace(const char *path, const char *text) {
    char *real = realpath(path, nullptr), *folder = path_folder(real ? real : path);
    char *temporary = string_format("%s/" STAGED "%d", folder, getpid());
    signal(SIGXFSZ, SIG_IGN); // a size limit is then an error like a full disk
    FILE *file = real && access(real, W_OK) != 0 ? nullptr : fopen(temporary, "we");
    struct stat old;
    if (file && real && stat(real, &old) == 0)
        fchmod(fileno(file), old.st_mode);
    bool ok = file && fputs(text, file) >= 0 && fflush(file) == 0 && fsync(fileno(file)) == 0;
    ok = file && fclose(file) == 0 && ok && rename(temporary, real ? real : path) == 0;
    const int error = errno;
    if (!ok)
        unlink(temporary);
    free(temporary);
    free(folder);
    free(real);
    errno = error;
    return ok;
}

bool folder_list(const char *path, struct strings *names) {
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            strings_add(names, entry->d_name);
    closedir(folder);
    strings_sort(names);
    return true;
}

bool folder_create(const char *path) {
    char *parent = must(strdup(path));
    for (char *slash = parent; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(parent, 0777); // the last mkdir reports any failure
    }
    free(parent);
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

int folder_lock(const char *path, int mode) {
    const int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0)
        flock(descriptor, mode); // some network file systems have no locks; each rename is atomic even there
    return descriptor;
}

bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char *path_join(const char *folder, const char *name) {
    return string_format("%s%s%s", folder, ends_with(folder, "/") ? "" : "/", name);
}

char *path_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    return must(slash ? strndup(path, slash == path ? 1 : (size_t)(slash - path)) : strdup("."));
}

bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    if (stat(a, &first) == 0 && stat(b, &second) == 0)
        return first.st_dev == second.st_dev && first.st_ino == second.st_ino && !S_ISCHR(first.st_mode);
    char *folder_a = path_folder(a), *folder_b = path_folder(b);
    const bool is_same = strcmp(basename(a), basename(b)) == 0 && is_folder(folder_a) && is_folder(folder_b) &&
                         is_same_file(folder_a, folder_b);
    free(folder_a);
    free(folder_b);
    return is_same;
}
