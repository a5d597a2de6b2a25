#include <stdlib.h>

#include "cli/command.h"
#include "cli/report.h"
#include "generator/colour.h"

struct verification {
    const struct options *options;
    FILE *cases; // of the JUnit report, whose header needs the counts
    size_t verdicts[VERDICT_COUNT];
};

static void take(void *context, const struct result *result) {
    struct verification *verification = context;
    verification->verdicts[result->verdict]++;
    print_junit_result(verification->cases, result);
    if (!verification->options->json)
        print_text_result(result);
}

static bool write_junit(const char *path, const size_t *count, const char *cases) {
    char *text = string_format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                               "<testsuite name=\"kernmint\" tests=\"%zu\" failures=\"%zu\" skipped=\"%zu\">\n"
                               "%s</testsuite>\n",
                               count[PASS] + count[FAIL] + count[SKIP], count[FAIL], count[SKIP], cases);
    const bool is_written = write_report(path, text);
    free(text);
    return is_written;
}

static enum status run(const struct options *options) {
    enum status status = options->junit_file ? check_report_path("--junit", options->junit_file) : STATUS_OK;
    if (status)
        return status;
    char *cases = nullptr;
    size_t size = 0;
    struct verification verification = {.options = options, .cases = must(open_memstream(&cases, &size))};
    status = run_kernels(options, false, (struct listener){take, &verification});
    const size_t *count = verification.verdicts;
    text_of_stream(verification.cases, &cases);
    if (!options->json && count[PASS] + count[FAIL] + count[SKIP]) {
        print_in(count[FAIL]   ? RED
                 : count[PASS] ? GREEN
                               : YELLOW,
                 stdout, "%zu passed, %zu failed, %zu skipped", count[PASS], count[FAIL], count[SKIP]);
        putchar('\n');
    }
    if (options->junit_file && status != STATUS_BAD_INPUT && !write_junit(options->junit_file, count, cases))
        status = STATUS_UNAVAILABLE;
    free(cases);
    return status;
}

const struct command verify_command = {"verify", "Build and run kernels, and check their results against references.",
                                       "kernmint verify --conv --dir=BWD_WB mb2ic32ih14oc32kh3ph1",
                                       TAKES_INPUTS | TAKES_MANIFESTS | TAKES_DEVICE | TAKES_VERIFY | TAKES_SHARD, run};
