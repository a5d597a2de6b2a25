#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "generator/batch.h"

static enum status accept_option(void *, const char *, const char *, const char *name, const struct strings *,
                                 bool *multiplies) {
    *multiplies = starts_with(name, "--");
    return STATUS_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (memchr(data, '/', size)) // keeps --batch inside the scratch folder
        return 0;
    char folder[] = "/tmp/kernmint-fuzz-XXXXXX";
    const int home = open(".", O_RDONLY);
    FILE *file = mkdtemp(folder) && chdir(folder) == 0 ? fopen("self", "w") : nullptr;
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
    char *arguments[] = {"--conv", "--batch=self"};
    struct batch batch = {.check_option = accept_option};
    const size_t count = batch_read(&batch, &(struct strings){arguments, 2}) ? 0 : batch.problem_count;
    for (size_t i = 0; i < count; i += 1 + count / 16) {
        const struct batch_problem problem = batch_problem(&batch, i);
        if (problem.descriptor->first > i || strpbrk(problem.descriptor->text, " \t\r\n"))
            abort();
    }
    batch_free(&batch);
    if (unlink("self") != 0 || fchdir(home) != 0 || rmdir(folder) != 0)
        abort();
    close(home);
    return 0;
}
