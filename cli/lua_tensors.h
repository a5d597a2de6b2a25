// A kernel's tensors as a Lua reference sees them: see templates/front/reference.lua.
#ifndef KERNMINT_CLI_LUA_TENSORS_H
#define KERNMINT_CLI_LUA_TENSORS_H

#include <lua.h>

#include "runtime/reference.h"

// The Lua states of all threads share one of these for each buffer.
struct shown_tensor {
    const struct km_buffer *buffer;
    const struct km_tensor *input; // nullptr while there are no values to read
    double *lines[KM_MAX_RANK];    // copies with each dimension innermost, made on demand
};

// Drops the copies too.
void shown_tensor_set(struct shown_tensor *tensor, const struct km_tensor *input);

// Pushes a table that reads an element when it is called, and adds to `terms` for each that it reads.
void shown_tensor_push(lua_State *lua, struct shown_tensor *tensor, int64_t *terms);

#endif
