// Memory for index expressions, which are small, many, and never change. Lua's collector frees an arena as a whole,
// once no value in Lua refers to it. Failures are raised as Lua errors, so callers have nothing to check or to free.
#ifndef KERNMINT_INDEX_ARENA_H
#define KERNMINT_INDEX_ARENA_H

#include <lua.h>
#include <stddef.h>

struct arena {
    lua_State *lua; // the thread that is using it
    char *unused;
    size_t room;
};

// The arena in which new expressions go.
struct arena *arena_current(lua_State *lua);
// Pushes the current arena as a Lua value, which keeps its memory alive.
void arena_push(lua_State *lua);
// Makes the current arena keep the value on top of the stack alive, and pops it.
void arena_keep(lua_State *lua);
// Makes way for a new arena, so that a long run does not hold on to every kernel's expressions.
void arena_retire(lua_State *lua);

[[gnu::returns_nonnull]] void *arena_take(struct arena *arena, size_t count, size_t item_size);
// Joins strings, up to a nullptr.
[[gnu::sentinel, gnu::returns_nonnull]] const char *arena_join(struct arena *arena, ...);

[[noreturn]] void arena_fail(struct arena *arena, const char *message);

#endif
