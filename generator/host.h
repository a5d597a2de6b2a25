// The sandboxed Lua state in which specs and templates run.
#ifndef KERNMINT_HOST_H
#define KERNMINT_HOST_H

#include <lauxlib.h>
#include <lua.h>

#include "generator/base.h"
#include "generator/heap.h"

enum { HOST_MEMORY_MIB = 256, HOST_TEXT_MIB = 8 };

struct host {
    lua_State *lua;
    struct strings roots;
    struct strings files_read;
    struct heap heap; // limited only while Lua code runs, so that C can always push arguments
    bool tracing;     // rendered lines carry their origin
};

// Call host_close() whatever the result.
enum status host_open(struct host *host, const struct strings *include_dirs);
void host_close(struct host *host);

// Calls the function below `arguments` on the stack, within the limits, and leaves `results` values in their place.
// After an error, which it reports, it leaves none. `where` is the "file:line" of the input being worked on.
enum status host_call(struct host *host, int arguments, int results, const char *where);

// Pushes a module, as host_call() would.
enum status host_require(struct host *host, const char *name);
// Calls a function with no results and no limit on time, from any thread. Returns nullptr, or the error, which the
// caller frees.
char *host_call_untimed(struct host *host, int arguments);

struct host *host_of(lua_State *lua);

// In library.c: the globals that templates see.
void library_open(lua_State *lua);
// Pushes the path and the text of a file in the template folders. Raises an error if there is none.
void library_push_file(lua_State *lua, const char *relative);
// Pushes `text` as a function. Raises an error if it is not Lua source.
void library_load(lua_State *lua, const char *text, const char *path);
// Pushes a string and frees it.
void library_push_owned(lua_State *lua, char *text);

// In render.c: host.render, and the "file:line" that a trace mark stands for (nullptr if none; the caller frees it).
int render(lua_State *lua);
char *render_origin(const struct host *host, unsigned long mark);

#endif
