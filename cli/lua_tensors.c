#include "cli/lua_tensors.h"

#include <lauxlib.h>
#include <math.h>
#include <stdlib.h>

#include "generator/base.h"

#define LINE "line"

// It finds its values anew at each use, since Lua may keep it from one set of inputs to the next.
struct line {
    struct shown_tensor *tensor;
    int dim;
    int64_t first, length, *terms;
};

void shown_tensor_set(struct shown_tensor *tensor, const struct km_tensor *input) {
    tensor->input = input;
    for (int dim = 0; dim < KM_MAX_RANK; dim++) {
        free(tensor->lines[dim]);
        tensor->lines[dim] = nullptr;
    }
}

static double *copy_with_innermost(const struct km_tensor *input, int dim) {
    const int64_t count = input->shape.count, length = input->shape.dims[dim];
    int64_t stride = 1;
    for (int later = dim + 1; later < input->shape.rank; later++)
        stride *= input->shape.dims[later];
    const struct km_shape order = {3, {count ? count / (length * stride) : 0, stride, length}, count};
    const struct km_layout source = {.is_view = true, .strides = {length * stride, 1, stride}};
    double *copy = must(calloc(count + 1, sizeof *copy));
    for (int64_t first = 0; first < count; first += KM_ROW) {
        int64_t indices[KM_ROW];
        km_layout_offsets(&order, &source, first, km_row_length(first, count), indices);
        km_gather(input, 0, indices, km_row_length(first, count), copy + first);
    }
    return copy;
}

static const double *values_of(const struct line *line) {
    double **copy = &line->tensor->lines[line->dim];
    if (!__atomic_load_n(copy, __ATOMIC_ACQUIRE)) {
#pragma omp critical(lines)
        if (!*copy)
            __atomic_store_n(copy, copy_with_innermost(line->tensor->input, line->dim), __ATOMIC_RELEASE);
    }
    return *copy + line->first;
}

// Counts its values as terms.
static const struct line *take_line(lua_State *lua) {
    const struct line *line = luaL_checkudata(lua, 1, LINE);
    *line->terms += line->length;
    return line;
}

KM_VECTORISED static double dot(const double *a, const double *b, int64_t length) {
    double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
    for (int64_t i = 0; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

static int line_dot(lua_State *lua) {
    const struct line *a = take_line(lua), *b = luaL_checkudata(lua, 2, LINE);
    if (a->length != b->length)
        return luaL_error(lua, "dot needs lines of one length, not %I and %I", (lua_Integer)a->length,
                          (lua_Integer)b->length);
    lua_pushnumber(lua, dot(values_of(a), values_of(b), a->length));
    return 1;
}

static int line_sum(lua_State *lua) {
    const struct line *line = take_line(lua);
    const double *values = values_of(line);
    double sum = 0;
    for (int64_t i = 0; i < line->length; i++)
        sum += values[i];
    lua_pushnumber(lua, sum);
    return 1;
}

static int line_max(lua_State *lua) {
    const struct line *line = luaL_checkudata(lua, 1, LINE);
    const double *values = values_of(line);
    double most = -INFINITY;
    for (int64_t i = 0; i < line->length; i++)
        most = values[i] > most ? values[i] : most;
    lua_pushnumber(lua, most);
    return 1;
}

static void push_line(lua_State *lua, struct line line) {
    static const luaL_Reg methods[] = {{"dot", line_dot}, {"sum", line_sum}, {"max", line_max}, {nullptr, nullptr}};
    *(struct line *)lua_newuserdatauv(lua, sizeof line, 0) = line;
    if (luaL_newmetatable(lua, LINE)) {
        luaL_newlib(lua, methods);
        lua_setfield(lua, -2, "__index");
    }
    lua_setmetatable(lua, -2);
}

static bool is_colon(lua_State *lua, int index) {
    return lua_type(lua, index) == LUA_TSTRING && strcmp(lua_tostring(lua, index), ":") == 0;
}

// Its arguments are the tensor's table and the indices.
static int read_element(lua_State *lua) {
    struct shown_tensor *tensor = lua_touserdata(lua, lua_upvalueindex(1));
    int64_t *terms = lua_touserdata(lua, lua_upvalueindex(2)), place = 0;
    const struct km_shape *shape = &tensor->buffer->shape;
    const char *name = tensor->buffer->name;
    int along = -1;
    if (!tensor->input)
        return luaL_error(lua, "%s has no values to read %s", name,
                          km_is_read(tensor->buffer) ? "yet" : "as it is an output");
    if (lua_gettop(lua) != shape->rank + 1)
        return luaL_error(lua, "%s takes %d indices, not %d", name, shape->rank, lua_gettop(lua) - 1);
    for (int dim = 0; dim < shape->rank; dim++) {
        int is_integer = false;
        const lua_Integer at = lua_tointegerx(lua, dim + 2, &is_integer);
        if (is_integer && at >= 0 && at < shape->dims[dim])
            place = place * shape->dims[dim] + at;
        else if (along < 0 && is_colon(lua, dim + 2))
            along = dim;
        else
            return luaL_error(lua, "index %d of %s must be from 0 to %I, not %s", dim + 1, name,
                              (lua_Integer)shape->dims[dim] - 1, luaL_tolstring(lua, dim + 2, nullptr));
    }
    if (along >= 0) {
        push_line(lua, (struct line){tensor, along, place * shape->dims[along], shape->dims[along], terms});
        return 1;
    }
    double value = 0;
    km_load(tensor->input, place, 1, &value);
    lua_pushnumber(lua, value);
    ++*terms;
    return 1;
}

void shown_tensor_push(lua_State *lua, struct shown_tensor *tensor, int64_t *terms) {
    const struct km_buffer *buffer = tensor->buffer;
    lua_newtable(lua);
    lua_pushstring(lua, km_types[buffer->type].name);
    lua_setfield(lua, -2, "type");
    lua_pushstring(lua, buffer->role == KM_IN ? "in" : buffer->role == KM_OUT ? "out" : "inout");
    lua_setfield(lua, -2, "role");
    lua_newtable(lua);
    for (int dim = 0; dim < buffer->shape.rank; dim++) {
        lua_pushinteger(lua, buffer->shape.dims[dim]);
        lua_rawseti(lua, -2, dim + 1);
    }
    lua_setfield(lua, -2, "dims");
    lua_newtable(lua);
    lua_pushlightuserdata(lua, tensor);
    lua_pushlightuserdata(lua, terms);
    lua_pushcclosure(lua, read_element, 2);
    lua_setfield(lua, -2, "__call");
    lua_setmetatable(lua, -2);
}
