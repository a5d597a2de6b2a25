// Runs one tests/lua/*.lua file in the sandbox, with the functions of tests/lua/support/testing.lua as globals.
// Its folder is a template folder too, for `require "support.x"` and for templates under test.
#include <stdlib.h>

#include "generator/files.h"
#include "generator/host.h"

static enum status run_file(struct host *host, const char *path) {
    const char *cause = nullptr;
    char *text = file_read_text(path, &cause);
    if (!text)
        return complain(STATUS_BAD_INPUT, "cannot read %s: %s", path, cause);
    lua_State *lua = host->lua;
    lua_getglobal(lua, "require");
    lua_pushliteral(lua, "support.testing");
    enum status status = host_call(host, 1, 1, path);
    lua_pushstring(lua, text);
    lua_pushstring(lua, path);
    free(text);
    if (status || (status = host_call(host, 2, 1, path)))
        return status;
    // Each test is its own call, with its own time limit.
    for (lua_Integer i = 1; lua_rawgeti(lua, 1, i) == LUA_TTABLE; i++, lua_settop(lua, 1)) {
        lua_getfield(lua, 2, "name");
        lua_getfield(lua, 2, "body");
        const bool failed = host_call(host, 0, 0, path) != STATUS_OK;
        printf("%s %lld - %s\n", failed ? "not ok" : "ok", i, lua_tostring(lua, 3));
        fflush(stdout);
        status = failed ? STATUS_FAILED : status;
    }
    return status;
}

int main(int argc, char **argv) {
    if (argc != 2)
        return complain(STATUS_BAD_INPUT, "Usage: runner FILE.lua");
    char *folder = path_folder(argv[1]);
    struct host host;
    enum status status = host_open(&host, &(struct strings){&folder, 1});
    if (!status)
        status = run_file(&host, argv[1]);
    host_close(&host);
    free(folder);
    return status;
}
