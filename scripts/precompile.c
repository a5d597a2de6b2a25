// Usage: precompile FILE.lua...
// Prints the C source of the table in generator/precompiled.h.
#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>

#include "generator/files.h"

#define NAME "NAME"
#define DUMPED_NAME "\x85" NAME // its size comes first

static void print_string(const char *bytes, size_t size) {
    fputs("     \"", stdout);
    for (size_t i = 0; i < size; i++)
        printf("\\%o", (unsigned char)bytes[i]);
    puts("\",");
}

static int append(lua_State *, const void *bytes, size_t size, void *stream) {
    return fwrite(bytes, 1, size, stream) != size;
}

// A file that does not compile is left out. kernmint reports its fault when it is needed.
static void print_module(lua_State *lua, const char *path) {
    const char *cause = nullptr;
    char *text = file_read_text(path, &cause), *code = nullptr;
    if (text && luaL_loadbufferx(lua, text, strlen(text), NAME, "t") == LUA_OK) {
        size_t size = 0;
        FILE *stream = must(open_memstream(&code, &size));
        lua_dump(lua, append, stream, false);
        text_of_stream(stream, &code);
        char *name = must(memmem(code, size, DUMPED_NAME, strlen(DUMPED_NAME)));
        size -= strlen(DUMPED_NAME);
        memmove(name, name + strlen(DUMPED_NAME), size - (size_t)(name - code));
        puts("    {");
        print_string(text, strlen(text));
        print_string(code, size);
        printf("     %zu, %td},\n", size, name - code);
    }
    lua_settop(lua, 0);
    free(code);
    free(text);
}

int main(int argc, char **argv) {
    lua_State *lua = must(luaL_newstate());
    puts("#include \"generator/precompiled.h\"\n\nconst struct precompiled precompiled_modules[] = {");
    for (int i = 1; i < argc; i++)
        print_module(lua, argv[i]);
    puts("    {0}};");
    lua_close(lua);
    return fflush(stdout) || ferror(stdout) ? STATUS_UNAVAILABLE : STATUS_OK;
}
