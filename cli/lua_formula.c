// Each thread has a Lua state of its own, which computes a share of the elements. They run in a worker, under its
// timeout, so the limit on a template's time does not apply.
#include "cli/lua_formula.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "cli/lua_tensors.h"
#include "generator/host.h"

enum { RANGES = 1, START }; // the stack slots of what front/reference.lua returns
enum { MOST_THREADS = 64, ELEMENTS_PER_THREAD = 256 };

struct interpreter {
    struct host host;
    int64_t terms; // read since this was last reset
};

struct lua_formula {
    const struct km_manifest *manifest;
    const struct strings *include_dirs;
    struct shown_tensor *tensors;
    struct interpreter *interpreters[MOST_THREADS];
    int count;
};

struct share {
    const struct km_manifest *manifest;
    struct interpreter *interpreter;
    int part, parts;
    struct km_answers *answers;
};

static void push_json(lua_State *lua, json_t *json) {
    const char *key = nullptr;
    json_t *item = nullptr;
    if (json_is_integer(json)) {
        lua_pushinteger(lua, json_integer_value(json));
    } else if (json_is_real(json)) {
        lua_pushnumber(lua, json_real_value(json));
    } else if (json_is_boolean(json)) {
        lua_pushboolean(lua, json_is_true(json));
    } else if (json_is_string(json) || json_is_null(json)) {
        lua_pushstring(lua, json_string_value(json));
    } else {
        lua_checkstack(lua, 2); // Jansson limits the depth
        lua_newtable(lua);
        for (size_t i = 0; i < json_array_size(json); i++) {
            push_json(lua, json_array_get(json, i));
            lua_rawseti(lua, -2, (lua_Integer)i + 1);
        }
        json_object_foreach(json, key, item) {
            push_json(lua, item);
            lua_setfield(lua, -2, key);
        }
    }
}

static enum status add_interpreter(struct lua_formula *self, const char *where) {
    const struct km_manifest *manifest = self->manifest;
    struct interpreter *interpreter = self->interpreters[self->count++] = must(calloc(1, sizeof *interpreter));
    enum status status = host_open(&interpreter->host, self->include_dirs);
    if (status || (status = host_require(&interpreter->host, "front.reference")))
        return status;
    lua_State *lua = interpreter->host.lua;
    lua_pushstring(lua, manifest->op);
    push_json(lua, manifest->resolved);
    lua_checkstack(lua, LUA_MINSTACK);
    lua_newtable(lua);
    for (size_t i = 0; i < manifest->buffer_count; i++) {
        if (manifest->buffers[i].role == KM_SCRATCH)
            continue;
        shown_tensor_push(lua, &self->tensors[i], &interpreter->terms);
        lua_setfield(lua, -2, manifest->buffers[i].name);
    }
    return host_call(&interpreter->host, 3, 2, where);
}

static bool range(void *context, size_t buffer, double ends[2]) {
    const struct lua_formula *self = context;
    lua_State *lua = self->interpreters[0]->host.lua;
    lua_pushstring(lua, self->manifest->buffers[buffer].name);
    const bool is_given = lua_rawget(lua, RANGES) == LUA_TTABLE;
    for (int i = 0; is_given && i < 2; i++) {
        lua_rawgeti(lua, START + 1, i + 1);
        ends[i] = lua_tonumber(lua, -1);
    }
    lua_settop(lua, START);
    return is_given;
}

// The function for the output is on top of the stack.
static void reject_result(lua_State *lua, const char *name, const char *wanted) {
    lua_Debug function;
    lua_getinfo(lua, ">S", &function);
    luaL_error(lua, "%s:%d: the function for %s must return %s", function.source + 1, function.linedefined, name,
               wanted);
}

// Returns the most terms of one element.
static int64_t compute_output(lua_State *lua, const struct share *share, size_t index) {
    const struct km_buffer *buffer = &share->manifest->buffers[index];
    const struct km_shape *shape = &buffer->shape;
    const struct km_answers *answers = &share->answers[index];
    const int64_t each = km_ceil_div(shape->count, share->parts), end = km_min(shape->count, each * (share->part + 1));
    int64_t most = 0, at[KM_MAX_RANK];
    lua_getfield(lua, -1, buffer->name);
    for (int64_t i = each * share->part; i < end; i++) {
        km_coordinates(shape, i, at);
        lua_pushvalue(lua, -1);
        for (int dim = 0; dim < shape->rank; dim++)
            lua_pushinteger(lua, at[dim]);
        share->interpreter->terms = 0;
        lua_call(lua, shape->rank, 2);
        const bool has_value = lua_type(lua, -2) == LUA_TNUMBER, has_error = !lua_isnil(lua, -1);
        answers->values[i] = lua_tonumber(lua, -2);
        answers->errors[i] = lua_type(lua, -1) == LUA_TNUMBER ? lua_tonumber(lua, -1) : NAN;
        lua_pop(lua, 2);
        if (!has_value || (has_error && isfinite(answers->values[i]) && !(answers->errors[i] >= 0)))
            reject_result(lua, buffer->name, has_value ? "an error of 0 or more after its value, or none" : "a number");
        most = share->interpreter->terms > most ? share->interpreter->terms : most;
    }
    lua_pop(lua, 1);
    return most;
}

// Its arguments are a share and the function START.
static int compute_share(lua_State *lua) {
    const struct share *share = lua_touserdata(lua, 1);
    share->interpreter->terms = 0;
    lua_call(lua, 0, 1);
    const int64_t beforehand = share->interpreter->terms;
    for (size_t i = 0; i < share->manifest->buffer_count; i++) {
        const int64_t terms =
            km_is_written(&share->manifest->buffers[i]) ? beforehand + compute_output(lua, share, i) : 0;
#pragma omp critical(terms)
        share->answers[i].terms = terms > share->answers[i].terms ? terms : share->answers[i].terms;
    }
    return 0;
}

static int count_parts(const struct km_manifest *manifest) {
    int64_t elements = 0;
    for (size_t i = 0; i < manifest->buffer_count; i++)
        elements += km_is_written(&manifest->buffers[i]) ? manifest->buffers[i].shape.count : 0;
    return (int)km_min(km_min(omp_get_max_threads(), MOST_THREADS), 1 + elements / ELEMENTS_PER_THREAD);
}

static bool evaluate(void *context, const struct km_tensor *inputs, struct km_answers *answers,
                     struct km_error *error) {
    struct lua_formula *self = context;
    const struct km_manifest *manifest = self->manifest;
    const int parts = count_parts(manifest);
    while (self->count < parts)
        if (add_interpreter(self, manifest->name))
            return km_fail(error, KM_BAD_INPUT, "the reference of %s does not load", manifest->op);
    for (size_t i = 0; i < manifest->buffer_count; i++)
        shown_tensor_set(&self->tensors[i], km_is_read(&manifest->buffers[i]) ? &inputs[i] : nullptr);
    char *failures[MOST_THREADS] = {};
#pragma omp parallel for if (parts > 1)
    for (int part = 0; part < parts; part++) {
        struct share share = {manifest, self->interpreters[part], part, parts, answers};
        lua_State *lua = share.interpreter->host.lua;
        lua_pushcfunction(lua, compute_share);
        lua_pushlightuserdata(lua, &share);
        lua_pushvalue(lua, START);
        failures[part] = host_call_untimed(&share.interpreter->host, 2);
    }
    bool ok = true;
    for (int part = 0; part < parts; part++) {
        ok = ok && (!failures[part] || km_fail(error, KM_BAD_INPUT, "the reference failed: %s", failures[part]));
        free(failures[part]);
    }
    return ok;
}

static void close_formula(void *context) {
    struct lua_formula *self = context;
    for (int i = 0; i < self->count; i++) {
        host_close(&self->interpreters[i]->host);
        free(self->interpreters[i]);
    }
    for (size_t i = 0; i < self->manifest->buffer_count; i++)
        shown_tensor_set(&self->tensors[i], nullptr);
    free(self->tensors);
    free(self);
}

enum status lua_formula_open(const struct km_manifest *manifest, const struct strings *include_dirs, const char *where,
                             struct km_formula *formula) {
    struct lua_formula *self = must(calloc(1, sizeof *self));
    *self = (struct lua_formula){manifest, include_dirs,
                                 .tensors = must(calloc(manifest->buffer_count + 1, sizeof *self->tensors))};
    for (size_t i = 0; i < manifest->buffer_count; i++)
        self->tensors[i].buffer = &manifest->buffers[i];
    const enum status status = add_interpreter(self, where);
    *formula = (struct km_formula){self, range, evaluate, close_formula};
    if (status)
        close_formula(self);
    return status;
}
