#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "generator/suggest.h"
#include "runtime/library/kernmint.h"

static const struct command *const commands[] = {
    &gen_command, &verify_command, &bench_command, &tune_command,    &explain_command,
    &run_command, &diff_command,   &new_command,   &devices_command, nullptr,
};

static void print_usage(FILE *stream) {
    fputs("Usage: kernmint COMMAND [OPTIONS] INPUT...\n\n"
          "Turns a short spec into a specialised OpenCL kernel, and proves it right.\n\nCommands:\n",
          stream);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(stream, "  %-9s%s\n", (*command)->name, (*command)->summary);
    fputs("\n`kernmint COMMAND --help` lists a command's options. `kernmint --version` prints the version.\n", stream);
}

static enum status perform(const struct command *command, int argc, char **argv) {
    struct options options;
    enum status status = options_parse(command, argc, argv, &options);
    if (!status && options.help)
        options_print_help(command);
    else if (!status)
        status = command->run(&options);
    options_free(&options);
    return status;
}

static enum status reject_command(const char *name) {
    struct strings known = {};
    for (const struct command *const *command = commands; *command; command++)
        strings_add(&known, (*command)->name);
    char *hint = suggest(name, &known);
    complain(STATUS_BAD_INPUT, "kernmint: unknown command '%s'%s", name, hint);
    free(hint);
    strings_free(&known);
    return STATUS_BAD_INPUT;
}

static enum status dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_BAD_INPUT;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_usage(stdout);
        return STATUS_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("kernmint " KERNMINT_VERSION);
        return STATUS_OK;
    }
    for (const struct command *const *command = commands; *command; command++)
        if (strcmp(argv[1], (*command)->name) == 0)
            return perform(*command, argc - 1, argv + 1);
    return reject_command(argv[1]);
}

int main(int argc, char **argv) {
    const enum status status = dispatch(argc, argv);
    if (fflush(stdout) || ferror(stdout))
        return complain(STATUS_UNAVAILABLE, "kernmint: cannot write to standard output");
    return status;
}
