// Fuzzes a function of tests/fuzz/properties.lua, from the project's root. The Lua lines reached guide libFuzzer.
#ifndef KERNMINT_FUZZ_LUA_TARGET_H
#define KERNMINT_FUZZ_LUA_TARGET_H

#include <stdint.h>
#include <stdlib.h>

#include "generator/host.h"

[[gnu::section("__libfuzzer_extra_counters")]] static uint8_t line_counters[1 << 16];

static void count_line(lua_State *lua, lua_Debug *frame) {
    lua_getinfo(lua, "S", frame);
    line_counters[((uintptr_t)frame->source * 31 + (uintptr_t)frame->currentline) % sizeof line_counters]++;
}

static int fuzz_property(const char *name, const uint8_t *data, size_t size) {
    static struct host host;
    if (!host.lua) {
        if (host_open(&host, &(struct strings){(char *[]){"tests/fuzz"}, 1}))
            abort();
        lua_getglobal(host.lua, "require");
        lua_pushliteral(host.lua, "properties");
        if (host_call(&host, 1, 1, name))
            abort();
        lua_sethook(host.lua, count_line, LUA_MASKLINE, 0);
    }
    lua_getfield(host.lua, 1, name);
    lua_pushlstring(host.lua, (const char *)data, size);
    if (host_call(&host, 1, 0, name))
        abort();
    return 0;
}

#endif
