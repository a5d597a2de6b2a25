// The generator's whole interface: specs or benchdnn arguments in, a stream of kernels out.
// Failures are reported on stderr as `file:line: message`.
#ifndef KERNMINT_GENERATOR_H
#define KERNMINT_GENERATOR_H

#include <stddef.h>
#include <stdint.h>

#include "generator/base.h"

struct generator_options {
    struct strings include_dirs; // searched before the built-in templates
    struct strings specs;        // spec files
    struct strings benchdnn;     // arguments, starting with --conv, --deconv, --binary or --reorder
    const char *target;          // nullptr: each spec's own targets, and `portable` for benchdnn arguments
    const char *variant;         // nullptr: the spec's or the best; "all": each that applies
    const char *tuning;          // a tuning file, or nullptr
    size_t sample;               // 0: every problem; else this many, drawn with `seed`, in input order
    uint64_t seed;
};

// The caller owns the strings, and frees them with generated_kernel_free().
struct generated_kernel {
    char *name;    // files are NAME.TARGET.cl and NAME.TARGET.json
    char *problem; // one line of benchdnn arguments
    char *target;
    char *variant;  // "" when a skipped problem never got one
    char *skip;     // why there is no kernel; nullptr if there is one
    char *source;   // nullptr when skipped
    char *manifest; // JSON text; nullptr when skipped
    char *spec;     // the spec file that declared it; nullptr for benchdnn arguments
    bool repeat;    // an earlier kernel of this stream has the same name, target and text
    size_t index;   // which of the inputs' problems this is
};

struct generator;

// Reads and checks all inputs, so that most bad input is found before the first kernel. `options` must outlive the
// generator. With no inputs the stream is empty, and generator_emulate() still works.
enum status generator_open(const struct generator_options *options, struct generator **generator);
void generator_close(struct generator *generator);

// How many problems the stream covers. Each gives one kernel per target and variant.
size_t generator_problem_count(const struct generator *generator);

// Generates the next kernel. Returns false at the end (STATUS_OK) or after an error (any other status).
bool generator_next(struct generator *generator, struct generated_kernel *kernel, enum status *status);
void generated_kernel_free(struct generated_kernel *kernel);

// "templates/FILE:LINE" for a line (from 1) of a kernel of one of this generator's problems, which the caller frees.
// nullptr unless the templates give the same text from that line on. `choice`, as below, is for a kernel made
// elsewhere.
char *generator_locate(struct generator *generator, const struct generated_kernel *kernel, const char *choice,
                       size_t line);

// The source of an `nvidia` kernel with its PTX wrappers replaced, or nullptr after an error. The caller frees it.
char *generator_emulate(struct generator *generator, const char *source);

// JSON text that says why one of this generator's kernels has its variant and parameters, or none, which the caller
// frees. nullptr after an error.
char *generator_explain(struct generator *generator, const struct generated_kernel *kernel);

// The files that start a new op, or with `variant` a new variant of an op: paths within a template folder, each
// followed by its text. The last item is the arguments with which `verify` tries them. `op` and `variant` are
// unchecked.
enum status generator_start(struct generator *generator, const char *op, const char *variant, struct strings *items);

// For tuning. Each `kernel` is one that this generator gave, not skipped. A choice is a variant's name and any number
// of parameters, as in "tile stages=4".

// What its spec and the options have decided, which the caller frees, and the variants open to it. nullptr after an
// error.
char *generator_space(struct generator *generator, const struct generated_kernel *kernel, struct strings *variants);

struct chosen_kernel {
    struct generated_kernel kernel; // skipped if the choice is impossible; then the rest is nullptr
    char *pinned;                   // the choice with its defaults written out
    char *identity;                 // the same for choices that run the same code
};

// Call chosen_kernel_free() whatever the result.
enum status generator_choose(struct generator *generator, const struct generated_kernel *kernel, const char *choice,
                             struct chosen_kernel *chosen);
void chosen_kernel_free(struct chosen_kernel *chosen);

// Adds the choices around a possible one, the most promising first.
void generator_neighbours(struct generator *generator, const struct generated_kernel *kernel, const char *choice,
                          struct strings *choices);

// Every spec, batch file, tuning file and template read so far, and every template folder listed.
const struct strings *generator_files_read(const struct generator *generator);

#endif
