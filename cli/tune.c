#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/schedule.h"

enum { MOST_DEFAULT_WORKERS = 16 }; // each holds a problem's tensors, on the host and on the device

// Kernels with one entry between them are tuned once.
static void skip_if_twin(const struct entrants *earlier, struct entrant *entrant) {
    for (size_t i = 0; !entrant->result.is_done && i < earlier->count; i++) {
        const struct entrant *other = earlier->items[i];
        if (other->result.is_done)
            continue;
        const struct tuning_entry key = contest_key(&entrant->contest), other_key = contest_key(&other->contest);
        entrant->result.is_done = tuning_compare(&key, &other_key) == 0;
        if (entrant->result.is_done)
            entrant->result.candidate.kernel.skip =
                string_format("it shares the entry of %s", other->result.candidate.kernel.name);
    }
}

// Only a generator reads the choices.
static enum status check_choices(const struct testbed *testbed, const char *path) {
    const struct generator_options options = {.include_dirs = testbed->options->generator.include_dirs, .tuning = path};
    struct generator *generator = nullptr;
    const enum status status = generator_open(&options, &generator);
    generator_close(generator);
    return status;
}

static enum status read_entrants(struct testbed *testbed, const char *path, double deadline,
                                 struct entrants *entrants) {
    struct tuning tuning = {};
    bool has_work = false;
    enum status status = access(path, F_OK) == 0 ? check_choices(testbed, path) : tuning_save(path, nullptr);
    status = status ? status : tuning_read(path, &tuning);
    while (!status) {
        if (omp_get_wtime() >= deadline) {
            status = complain(STATUS_UNAVAILABLE, "kernmint: the budget ran out while the inputs were being read");
            break;
        }
        struct entrant *entrant = must(malloc(sizeof *entrant));
        if (!entrant_open(entrant, testbed, &tuning, &status)) {
            entrant_free(entrant);
            free(entrant);
            break;
        }
        skip_if_twin(entrants, entrant);
        has_work |= !entrant->result.is_done;
        entrants->items = array_grow(entrants->items, entrants->count, sizeof(struct entrant *));
        entrants->items[entrants->count++] = entrant;
    }
    tuning_free(&tuning);
    return status || !has_work ? status : tuning_save(path, nullptr); // so that no search is lost to a read-only file
}

static enum status run(const struct options *given) {
    const double deadline = given->budget_seconds ? omp_get_wtime() + given->budget_seconds : INFINITY;
    const char *path = given->generator.tuning ? given->generator.tuning : "kernmint.tuning";
    struct options options = *given;
    options.generator.tuning = nullptr; // contests start from the defaults, and read the file themselves
    const size_t workers = options.jobs ? options.jobs : (size_t)km_min(omp_get_max_threads(), MOST_DEFAULT_WORKERS);
    struct testbed testbed;
    struct entrants entrants = {};
    enum status status = testbed_open(&options, workers, &testbed);
    options.generator.tuning = path; // for the command that reproduces a failure
    status = status ? status : read_entrants(&testbed, path, deadline, &entrants);
    status = status ? status : schedule_run(&testbed, &entrants, path, deadline);
    status = status ? status : testbed_status(&testbed);
    testbed_close(&testbed);
    for (size_t i = 0; i < entrants.count; i++) {
        entrant_free(entrants.items[i]);
        free(entrants.items[i]);
    }
    free((void *)entrants.items);
    return status;
}

const struct command tune_command = {
    .name = "tune",
    .summary = "Find each kernel's fastest variant and parameters, and save them for --tuning.",
    .example = "kernmint tune --budget 60 --tuning kernmint.tuning --conv --dir=BWD_WB mb16ic64ih56oc64kh3ph1",
    .takes = TAKES_INPUTS | TAKES_DEVICE | TAKES_BUDGET,
    .run = run,
};
