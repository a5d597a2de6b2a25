#include "generator/index/arena.h"

#include <lauxlib.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 16 << 10 };

// Its address is the registry's key for the current arena: a userdata, whose user value is the set of what it keeps.
static const char current = 0;

void arena_push(lua_State *lua) {
    if (lua_rawgetp(lua, LUA_REGISTRYINDEX, &current) != LUA_TNIL)
        return;
    lua_pop(lua, 1);
    *(struct arena *)lua_newuserdatauv(lua, sizeof(struct arena), 1) = (struct arena){};
    lua_newtable(lua);
    lua_setiuservalue(lua, -2, 1);
    lua_pushvalue(lua, -1);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &current);
}

struct arena *arena_current(lua_State *lua) {
    arena_push(lua);
    struct arena *arena = lua_touserdata(lua, -1);
    lua_pop(lua, 1);
    arena->lua = lua;
    return arena;
}

void arena_keep(lua_State *lua) {
    arena_push(lua);
    lua_getiuservalue(lua, -1, 1);
    lua_pushvalue(lua, -3);
    lua_pushboolean(lua, 1);
    lua_rawset(lua, -3);
    lua_pop(lua, 3);
}

void arena_retire(lua_State *lua) {
    lua_pushnil(lua);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &current);
}

void *arena_take(struct arena *arena, size_t count, size_t item_size) {
    const size_t size = (count * item_size + alignof(int64_t) - 1) & -alignof(int64_t);
    if (size >= arena->room) {
        arena->unused = lua_newuserdatauv(arena->lua, size + BLOCK, 0);
        arena->room = size + BLOCK;
        arena_keep(arena->lua);
    }
    arena->unused += size, arena->room -= size;
    return arena->unused - size;
}

const char *arena_join(struct arena *arena, ...) {
    va_list parts;
    size_t length = 0;
    va_start(parts, arena);
    for (const char *part; (part = va_arg(parts, const char *));)
        length += strlen(part);
    va_end(parts);
    char *text = arena_take(arena, length + 1, 1), *end = text;
    va_start(parts, arena);
    for (const char *part; (part = va_arg(parts, const char *));)
        end = stpcpy(end, part);
    va_end(parts);
    return text;
}

void arena_fail(struct arena *arena, const char *message) {
    luaL_error(arena->lua, "%s", message);
    abort(); // luaL_error does not return, but does not say so
}
