// Numbers the problems of all inputs, and hands them one at a time to templates/front/main.lua.
#include "generator/generator.h"

#include <stdlib.h>
#include <string.h>

#include "generator/batch.h"
#include "generator/emitter.h"
#include "generator/files.h"
#include "generator/host.h"
#include "generator/stamp.h"
#include "generator/tuning.h"

enum { FRONT = 1 }; // the stack slot of front/main.lua's table
enum { KERNEL_FIELDS = 7 };

struct generator {
    const struct generator_options *options;
    struct host host;
    struct batch batch;
    struct strings spec_positions; // the kernels of specs come first, then the batch's problems
    size_t *chosen, chosen_count;
    size_t started; // how many of the chosen problems
    char *where;    // "file:line" of the latest
};

static lua_State *push_function(struct generator *generator, const char *name) {
    lua_pushstring(generator->host.lua, name);
    lua_rawget(generator->host.lua, FRONT);
    return generator->host.lua;
}

static void push_strings(lua_State *lua, const char *const *texts, int count) {
    for (int i = 0; i < count; i++)
        lua_pushstring(lua, texts[i]);
}

static char *copy_string(lua_State *lua, int index) {
    return lua_type(lua, index) == LUA_TSTRING ? must(strdup(lua_tostring(lua, index))) : nullptr;
}

// Pushes a problem as main.lua takes it, and returns its "file:line", which the caller frees.
static char *push_problem(struct generator *generator, size_t index) {
    lua_State *lua = generator->host.lua;
    if (index < generator->spec_positions.count) {
        lua_pushinteger(lua, (lua_Integer)index + 1);
        return must(strdup(generator->spec_positions.items[index]));
    }
    const struct batch_problem problem = batch_problem(&generator->batch, index - generator->spec_positions.count);
    lua_newtable(lua);
    lua_pushstring(lua, problem.descriptor->driver);
    lua_setfield(lua, -2, "driver");
    lua_pushstring(lua, problem.descriptor->text);
    lua_setfield(lua, -2, "descriptor");
    lua_newtable(lua);
    for (size_t i = 0; i < problem.option_count; i++) {
        lua_pushstring(lua, problem.values[i]);
        lua_setfield(lua, -2, problem.names[i]);
    }
    lua_setfield(lua, -2, "options");
    return string_format("%s:%zu", problem.descriptor->file, problem.descriptor->line);
}

static enum status call_with_problem(struct generator *generator, const char *function, size_t index) {
    push_function(generator, function);
    free(generator->where);
    generator->where = push_problem(generator, index);
    return host_call(&generator->host, 1, 0, generator->where);
}

static enum status load_front(struct generator *generator) {
    lua_State *lua = generator->host.lua;
    const enum status status = host_require(&generator->host, "front.main");
    if (status || !lua_istable(lua, FRONT))
        return status ? status : complain(STATUS_BAD_INPUT, "kernmint: front/main.lua must return a table");
    push_function(generator, "configure");
    lua_pushstring(lua, generator->options->target);
    lua_pushstring(lua, generator->options->variant);
    return host_call(&generator->host, 2, 0, COMMAND_LINE ":1");
}

static enum status load_spec(struct generator *generator, const char *path) {
    const char *cause = nullptr;
    char *text = file_read_text(path, &cause);
    if (!text)
        return complain(STATUS_BAD_INPUT, "%s:1: cannot read this spec: %s", path, cause);
    strings_add_new(&generator->host.files_read, path);
    lua_State *lua = push_function(generator, "load_spec");
    lua_pushstring(lua, path);
    library_push_owned(lua, text);
    char *where = string_format("%s:1", path);
    const enum status status = host_call(&generator->host, 2, 1, where);
    free(where);
    for (lua_Integer i = 1; !status && lua_istable(lua, -1) && lua_rawgeti(lua, -1, i) == LUA_TSTRING; i++) {
        strings_add(&generator->spec_positions, lua_tostring(lua, -1));
        lua_pop(lua, 1);
    }
    lua_settop(lua, FRONT);
    return status;
}

static enum status load_tuning(struct generator *generator, const char *path) {
    struct tuning tuning;
    enum status status = tuning_read(path, &tuning);
    strings_add_new(&generator->host.files_read, path);
    if (!status) {
        push_function(generator, "use_tuning");
        status = host_call(&generator->host, 0, 0, "kernmint");
    }
    for (size_t i = 0; !status && i < tuning.count; i++) {
        const struct tuning_entry *entry = &tuning.entries[i];
        char *where = string_format("%s:%zu", path, entry->line);
        const char *const arguments[] = {where, entry->problem, entry->target, entry->fixed, entry->choice};
        push_function(generator, "add_tuning");
        push_strings(generator->host.lua, arguments, 5);
        status = host_call(&generator->host, 5, 0, where);
        free(where);
    }
    tuning_free(&tuning);
    return status;
}

static enum status check_option(void *context, const char *where, const char *driver, const char *name,
                                const struct strings *values, bool *multiplies) {
    struct generator *generator = context;
    lua_State *lua = push_function(generator, "check_option");
    lua_pushstring(lua, driver);
    lua_pushstring(lua, name);
    lua_newtable(lua);
    for (size_t i = 0; i < values->count; i++) {
        lua_pushstring(lua, values->items[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    const enum status status = host_call(&generator->host, 3, 1, where);
    *multiplies = !status && lua_toboolean(lua, -1);
    lua_settop(lua, FRONT);
    return status;
}

// SplitMix64, so that a seed draws the same sample everywhere.
static uint64_t next_random(uint64_t *state) {
    uint64_t bits = *state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

// Knuth's selection sampling: every subset is equally likely, and the order is kept.
static void choose_problems(struct generator *generator) {
    const size_t specs = generator->spec_positions.count, all = specs + generator->batch.problem_count;
    size_t *chosen = generator->chosen = must(calloc(all + 1, sizeof *chosen)), total = 0;
    for (size_t i = 0; i < all; i++)
        if (i < specs || batch_matches(&generator->batch, i - specs))
            chosen[total++] = i;
    const size_t sample = generator->options->sample, wanted = sample && sample < total ? sample : total;
    uint64_t state = generator->options->seed;
    for (size_t i = 0; i < total; i++)
        if (next_random(&state) % (total - i) < wanted - generator->chosen_count)
            chosen[generator->chosen_count++] = chosen[i];
}

static enum status read_inputs(struct generator *generator) {
    const struct generator_options *options = generator->options;
    enum status status = load_front(generator);
    if (!status && options->tuning)
        status = load_tuning(generator, options->tuning);
    for (size_t i = 0; !status && i < options->specs.count; i++)
        status = load_spec(generator, options->specs.items[i]);
    if (status || (status = batch_read(&generator->batch, &options->benchdnn)))
        return status;
    if (options->benchdnn.count && !generator->batch.problem_count)
        return complain(STATUS_BAD_INPUT, COMMAND_LINE ":1: %s has no descriptor", options->benchdnn.items[0]);
    for (size_t i = 0; i < generator->batch.files.count; i++)
        strings_add_new(&generator->host.files_read, generator->batch.files.items[i]);
    choose_problems(generator);
    if (options->benchdnn.count && !generator->chosen_count)
        return complain(STATUS_BAD_INPUT, COMMAND_LINE ":1: --match leaves no problem");
    if (options->specs.count && !generator->chosen_count)
        return complain(STATUS_BAD_INPUT, "%s:1: no kernel is declared", options->specs.items[0]);
    for (size_t i = 0; !status && i < generator->chosen_count; i++)
        status = call_with_problem(generator, "check", generator->chosen[i]);
    return status;
}

enum status generator_open(const struct generator_options *options, struct generator **generator) {
    struct generator *opened = must(calloc(1, sizeof *opened));
    opened->options = options;
    opened->batch = (struct batch){.check_option = check_option, .context = opened};
    enum status status = host_open(&opened->host, &options->include_dirs);
    if (!status)
        status = read_inputs(opened);
    if (status)
        generator_close(opened);
    *generator = status ? nullptr : opened;
    return status;
}

void generator_close(struct generator *generator) {
    if (!generator)
        return;
    host_close(&generator->host);
    batch_free(&generator->batch);
    strings_free(&generator->spec_positions);
    free(generator->chosen);
    free(generator->where);
    free(generator);
}

size_t generator_problem_count(const struct generator *generator) {
    return generator->chosen_count;
}

const struct strings *generator_files_read(const struct generator *generator) {
    return &generator->host.files_read;
}

// Takes a kernel's strings from the top of the stack, and clears the stack.
static void pop_kernel(lua_State *lua, struct generated_kernel *kernel) {
    char **fields[KERNEL_FIELDS] = {&kernel->name, &kernel->problem, &kernel->target,  &kernel->variant,
                                    &kernel->skip, &kernel->source,  &kernel->manifest};
    for (int i = 0; i < KERNEL_FIELDS; i++)
        *fields[i] = copy_string(lua, i - KERNEL_FIELDS);
    lua_settop(lua, FRONT);
    if (kernel->source) {
        char *body = kernel->source;
        kernel->source = stamped(kernel->name, kernel->target, "cl", body);
        free(body);
    }
}

// Takes the next kernel of the current problem, and leaves `kernel->name` nullptr if there is none.
static enum status take_kernel(struct generator *generator, struct generated_kernel *kernel) {
    lua_State *lua = push_function(generator, "next_kernel");
    const enum status status = host_call(&generator->host, 0, 1 + KERNEL_FIELDS, generator->where);
    if (status)
        return status;
    kernel->repeat = lua_toboolean(lua, FRONT + 1);
    kernel->index = generator->chosen[generator->started - 1];
    pop_kernel(lua, kernel);
    if (kernel->name && kernel->index < generator->spec_positions.count)
        kernel->spec = must(strndup(generator->where, (size_t)(strrchr(generator->where, ':') - generator->where)));
    return STATUS_OK;
}

bool generator_next(struct generator *generator, struct generated_kernel *kernel, enum status *status) {
    *kernel = (struct generated_kernel){};
    *status = generator->started ? take_kernel(generator, kernel) : STATUS_OK;
    while (!*status && !kernel->name && generator->started < generator->chosen_count) {
        *status = call_with_problem(generator, "start", generator->chosen[generator->started++]);
        if (!*status)
            *status = take_kernel(generator, kernel);
    }
    if (!*status && !kernel->name && generator->options->tuning) {
        lua_pushstring(push_function(generator, "report_untuned"), generator->options->tuning);
        *status = host_call(&generator->host, 1, 0, "kernmint");
    }
    return kernel->name != nullptr;
}

void generated_kernel_free(struct generated_kernel *kernel) {
    free(kernel->name);
    free(kernel->problem);
    free(kernel->target);
    free(kernel->variant);
    free(kernel->skip);
    free(kernel->source);
    free(kernel->manifest);
    free(kernel->spec);
    *kernel = (struct generated_kernel){};
}

// The string that a call left, which the caller frees; nullptr if the call failed. Clears the stack.
static char *pop_string(struct generator *generator, enum status status) {
    char *result = status ? nullptr : copy_string(generator->host.lua, FRONT + 1);
    lua_settop(generator->host.lua, FRONT);
    return result;
}

static enum status call_about(struct generator *generator, const char *function, const struct generated_kernel *kernel,
                              const char *choice, int results) {
    lua_State *lua = push_function(generator, function);
    char *where = push_problem(generator, kernel->index);
    push_strings(lua, (const char *const[]){kernel->name, kernel->target, kernel->variant, choice}, 4);
    const enum status status = host_call(&generator->host, 5, results, where);
    free(where);
    return status;
}

// The line (from 1) of `text` at which its ending `tail` starts, or 0. Headers may differ in length.
static size_t line_of_tail(const char *text, const char *tail) {
    if (!tail || !*tail || !ends_with(text, tail))
        return 0;
    size_t line = 1;
    for (const char *end = text + strlen(text) - strlen(tail); text < end; text++)
        line += *text == '\n';
    return line;
}

char *generator_locate(struct generator *generator, const struct generated_kernel *kernel, const char *choice,
                       size_t line) {
    generator->host.tracing = true;
    char *traced = pop_string(generator, call_about(generator, "render_again", kernel, choice, 1));
    generator->host.tracing = false;
    if (!traced)
        return nullptr;
    char *fresh = emit(traced);
    const size_t fresh_line = line_of_tail(fresh, text_from_line(kernel->source, line));
    char *origin = fresh_line ? render_origin(&generator->host, emitted_origin(traced, fresh_line)) : nullptr;
    free(fresh);
    free(traced);
    return origin;
}

char *generator_emulate(struct generator *generator, const char *source) {
    lua_pushstring(push_function(generator, "emulate"), source);
    return pop_string(generator, host_call(&generator->host, 1, 1, "kernmint"));
}

char *generator_explain(struct generator *generator, const struct generated_kernel *kernel) {
    return pop_string(generator, call_about(generator, "explain", kernel, nullptr, 1));
}

enum status generator_start(struct generator *generator, const char *op, const char *variant, struct strings *items) {
    lua_State *lua = push_function(generator, "new_files");
    push_strings(lua, (const char *const[]){op, variant}, 2);
    const enum status status = host_call(&generator->host, 2, 1, "kernmint");
    for (lua_Integer i = 1; !status && lua_rawgeti(lua, FRONT + 1, i) == LUA_TSTRING; i++, lua_pop(lua, 1))
        strings_add(items, lua_tostring(lua, -1));
    lua_settop(lua, FRONT);
    return status;
}

char *generator_space(struct generator *generator, const struct generated_kernel *kernel, struct strings *variants) {
    const enum status status = call_about(generator, "space", kernel, nullptr, 2);
    if (!status)
        strings_split(variants, lua_tostring(generator->host.lua, -1), "\n");
    return pop_string(generator, status);
}

enum status generator_choose(struct generator *generator, const struct generated_kernel *kernel, const char *choice,
                             struct chosen_kernel *chosen) {
    lua_State *lua = generator->host.lua;
    *chosen = (struct chosen_kernel){.kernel.index = kernel->index};
    const enum status status = call_about(generator, "choose", kernel, choice, 2 + KERNEL_FIELDS);
    if (status)
        return status;
    chosen->pinned = copy_string(lua, FRONT + 1);
    chosen->identity = copy_string(lua, FRONT + 2);
    pop_kernel(lua, &chosen->kernel);
    return STATUS_OK;
}

void chosen_kernel_free(struct chosen_kernel *chosen) {
    generated_kernel_free(&chosen->kernel);
    free(chosen->pinned);
    free(chosen->identity);
    *chosen = (struct chosen_kernel){};
}

void generator_neighbours(struct generator *generator, const struct generated_kernel *kernel, const char *choice,
                          struct strings *choices) {
    char *lines = pop_string(generator, call_about(generator, "neighbours", kernel, choice, 1));
    strings_split(choices, lines, "\n");
    free(lines);
}
