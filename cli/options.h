// The command line, parsed.
#ifndef KERNMINT_CLI_OPTIONS_H
#define KERNMINT_CLI_OPTIONS_H

#include "generator/generator.h"

// Which groups of options a command takes.
enum {
    TAKES_INPUTS = 1 << 0,    // specs, benchdnn arguments, --target, --variant, -I, --sample, --seed, --tuning, -j
    TAKES_OUTPUT = 1 << 1,    // -o, --check, --prune, --depfile, --depfile-target, --embed, --namespace
    TAKES_DEVICE = 1 << 2,    // --device, --timeout, --kernel
    TAKES_VERIFY = 1 << 3,    // --emulate, --keep, --junit
    TAKES_BUDGET = 1 << 4,    // --budget
    TAKES_MANIFESTS = 1 << 5, // as inputs
    TAKES_EMULATE = 1 << 6,   // --emulate alone
    TAKES_TENSORS = 1 << 7,   // --in, --out, and .npy files as inputs
    TAKES_WORDS = 1 << 8,     // the words of `new` in place of inputs, -I, -o
    TAKES_SHARD = 1 << 9,     // --shard
    TAKES_PAGE = 1 << 10,     // --html, --against
    TAKES_FOLDERS = 1 << 11,  // the folders of `diff` in place of inputs, --markdown
};

struct command;

struct shard {
    size_t number, count; // from 1
};

// Options that were not given are nullptr, false or 0.
struct options {
    // Folders among the inputs are already expanded: *.lua into generator.specs, *.json into manifests.
    struct generator_options generator;
    struct strings manifests;
    struct strings folders; // that were searched for inputs
    struct strings words;
    bool json;
    bool help;
    unsigned jobs;

    const char *output_dir;
    bool check;
    bool prune;
    const char *depfile, *depfile_target;
    const char *embed;
    const char *cxx_namespace;

    const char *kernel;
    const char *device;
    double timeout_seconds;

    double budget_seconds;

    struct strings tensors_in, tensors_out; // each [BUFFER=]PATH

    bool emulate;
    const char *keep_dir;
    const char *junit_file;
    struct shard shard;

    const char *html_file;
    struct strings against;

    bool markdown;
};

// `argv[0]` is the command's name. Call options_free() whatever the result.
enum status options_parse(const struct command *command, int argc, char **argv, struct options *options);
void options_print_help(const struct command *command);
void options_free(struct options *options);

#endif
