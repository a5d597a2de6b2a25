// The built-in Lua modules, compiled when kernmint was built: parsing them takes longer than generating a kernel.
#ifndef KERNMINT_PRECOMPILED_H
#define KERNMINT_PRECOMPILED_H

#include <lua.h>

struct precompiled {
    const char *text; // the code stands for any file with this very text, so an edited template needs no rebuild
    const char *code;
    size_t code_size;
    size_t name_offset; // where the chunk's name has been cut from the code
};

// scripts/precompile.c writes it. The last has no text.
extern const struct precompiled precompiled_modules[];

// Pushes the chunk of the file at `path`, if one with this text was compiled.
bool precompiled_load(lua_State *lua, const char *text, const char *path);

#endif
