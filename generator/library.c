// What Lua code can reach: the harmless part of the standard library, `require` over the template folders, and `host`.
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "generator/emitter.h"
#include "generator/files.h"
#include "generator/host.h"
#include "generator/index/binding.h"
#include "generator/lexer.h"
#include "generator/precompiled.h"
#include "generator/prune.h"
#include "generator/roots.h"
#include "generator/suggest.h"

void library_push_owned(lua_State *lua, char *text) {
    struct host *host = host_of(lua);
    const size_t limit = host->heap.limit;
    host->heap.limit = 0; // an error here would leak the text
    lua_pushstring(lua, text);
    host->heap.limit = limit;
    free(text);
}

void library_push_file(lua_State *lua, const char *relative) {
    struct host *host = host_of(lua);
    char *path = nullptr;
    for (size_t i = 0; !path && i < host->roots.count; i++)
        path = root_path(host->roots.items[i], relative);
    if (!path) {
        luaL_error(lua, "there is no '%s' in the template folders", relative);
        return;
    }
    strings_add_new(&host->files_read, path);
    library_push_owned(lua, path);
    const char *cause = nullptr;
    char *text = file_read_text(lua_tostring(lua, -1), &cause);
    if (!text)
        luaL_error(lua, "cannot read %s: %s", lua_tostring(lua, -1), cause);
    library_push_owned(lua, text);
}

void library_load(lua_State *lua, const char *text, const char *path) {
    if (luaL_loadbufferx(lua, text, strlen(text), lua_pushfstring(lua, "@%s", path), "t") != LUA_OK)
        lua_error(lua);
    lua_remove(lua, -2);
}

static void load_module(lua_State *lua, const char *text, const char *path) {
    if (!precompiled_load(lua, text, path))
        library_load(lua, text, path);
}

static int require(lua_State *lua) {
    const char *name = luaL_checkstring(lua, 1);
    const int loaded = lua_upvalueindex(1);
    if (lua_getfield(lua, loaded, name) != LUA_TNIL)
        return 1;
    library_push_file(lua, lua_pushfstring(lua, "%s.lua", luaL_gsub(lua, name, ".", "/")));
    load_module(lua, lua_tostring(lua, -1), lua_tostring(lua, -2));
    lua_pushvalue(lua, 1);
    lua_call(lua, 1, 1);
    if (lua_isnil(lua, -1))
        lua_pushboolean(lua, true);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, loaded, name);
    return 1;
}

// Standard output is for results.
static int print(lua_State *lua) {
    for (int i = 1, count = lua_gettop(lua); i <= count; i++, lua_pop(lua, 1))
        fprintf(stderr, "%s%s", i > 1 ? "\t" : "", luaL_tolstring(lua, i, nullptr));
    fputc('\n', stderr);
    return 0;
}

// Finalisers would run at times that differ between runs, and outside the limits.
static int set_metatable(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_argexpected(lua, lua_istable(lua, 2) || lua_isnil(lua, 2), 2, "nil or table");
    lua_pushliteral(lua, "__gc");
    if (lua_istable(lua, 2) && lua_rawget(lua, 2) != LUA_TNIL)
        return luaL_error(lua, "__gc is not allowed");
    lua_settop(lua, 2);
    lua_setmetatable(lua, 1);
    return 1;
}

static int undefined_name(lua_State *lua) {
    return luaL_error(lua, "undefined name '%s'", luaL_tolstring(lua, 2, nullptr));
}

static int host_list(lua_State *lua) {
    struct host *host = host_of(lua);
    const char *folder = luaL_checkstring(lua, 1);
    lua_newtable(lua);
    struct strings names = {};
    for (size_t i = 0; i < host->roots.count; i++) {
        char *path = root_path(host->roots.items[i], folder);
        if (path && folder_list(path, &names))
            strings_add_new(&host->files_read, path);
        free(path);
    }
    lua_Integer count = 0;
    for (size_t i = 0; i < names.count; i++) {
        if (i == 0 || strcmp(names.items[i], names.items[i - 1]) != 0) {
            lua_pushstring(lua, names.items[i]);
            lua_rawseti(lua, -2, ++count);
        }
    }
    strings_free(&names);
    return 1;
}

static int host_read(lua_State *lua) {
    library_push_file(lua, luaL_checkstring(lua, 1));
    lua_insert(lua, -2);
    return 2;
}

static const char *check_text(lua_State *lua) {
    size_t size = 0;
    const char *text = luaL_checklstring(lua, 1, &size);
    if (size > (size_t)HOST_TEXT_MIB << 20) {
        lua_pushfstring(lua, "a kernel's text exceeds the limit of %d MiB", HOST_TEXT_MIB);
        lua_error(lua); // with no position, so that it gets the template's or the input's
    }
    return text;
}

static int host_prune(lua_State *lua) {
    library_push_owned(lua, prune_unused(check_text(lua)));
    return 1;
}

static int host_format(lua_State *lua) {
    library_push_owned(lua, emit(check_text(lua)));
    return 1;
}

static int host_identifiers(lua_State *lua) {
    const char *cursor = check_text(lua);
    lua_newtable(lua);
    struct code_line line = {};
    while (lex_line(&cursor, &line)) {
        for (const struct token *token = line.tokens; token < line.tokens + line.count; token++) {
            if (token->kind != TOKEN_WORD)
                continue;
            lua_pushlstring(lua, token->begin, (size_t)(token->end - token->begin));
            lua_pushboolean(lua, true);
            lua_rawset(lua, -3);
        }
    }
    free(line.tokens);
    return 1;
}

static int host_suggest(lua_State *lua) {
    const char *word = luaL_checkstring(lua, 1);
    luaL_checktype(lua, 2, LUA_TTABLE);
    struct strings known = {};
    for (lua_Integer i = 1; lua_rawgeti(lua, 2, i) == LUA_TSTRING; i++, lua_pop(lua, 1)) {
        char start[64]; // enough to compare, however long the string is
        snprintf(start, sizeof start, "%.63s", lua_tostring(lua, -1));
        strings_add(&known, start);
    }
    char *hint = suggest(word, &known);
    strings_free(&known);
    library_push_owned(lua, hint);
    return 1;
}

static int host_load(lua_State *lua) {
    luaL_checktype(lua, 3, LUA_TTABLE);
    library_load(lua, luaL_checkstring(lua, 1), luaL_checkstring(lua, 2));
    lua_pushvalue(lua, 3);
    lua_setupvalue(lua, -2, 1);
    return 1;
}

static int host_caller_line(lua_State *lua) {
    lua_Debug frame = {};
    for (int level = 2; frame.currentline <= 0 && lua_getstack(lua, level, &frame); level++)
        lua_getinfo(lua, "l", &frame);
    lua_pushinteger(lua, frame.currentline);
    return 1;
}

static void remove_fields(lua_State *lua, const char *table, const char *const *names) {
    lua_getglobal(lua, table);
    for (; *names; names++) {
        lua_pushnil(lua);
        lua_setfield(lua, -2, *names);
    }
    lua_pop(lua, 1);
}

static void open_standard_library(lua_State *lua) {
    static const luaL_Reg libraries[] = {{LUA_GNAME, luaopen_base},
                                         {LUA_STRLIBNAME, luaopen_string},
                                         {LUA_TABLIBNAME, luaopen_table},
                                         {LUA_MATHLIBNAME, luaopen_math},
                                         {LUA_UTF8LIBNAME, luaopen_utf8}};
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
        lua_pop(lua, 1);
    }
    remove_fields(lua, LUA_GNAME, (const char *[]){"dofile", "loadfile", "load", "collectgarbage", "warn", nullptr});
    remove_fields(lua, LUA_STRLIBNAME, (const char *[]){"dump", nullptr});
    remove_fields(lua, LUA_MATHLIBNAME, (const char *[]){"random", "randomseed", nullptr});
}

void library_open(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"list", host_list},       {"read", host_read},     {"render", render},
        {"prune", host_prune},     {"format", host_format}, {"identifiers", host_identifiers},
        {"suggest", host_suggest}, {"load", host_load},     {"caller_line", host_caller_line},
        {nullptr, nullptr}};
    open_standard_library(lua);
    luaL_newlib(lua, functions);
    index_open(lua);
    lua_setfield(lua, -2, "index");
    lua_setglobal(lua, "host");
    lua_register(lua, "print", print);
    lua_register(lua, "setmetatable", set_metatable);
    lua_newtable(lua);
    lua_pushcclosure(lua, require, 1);
    lua_setglobal(lua, "require");

    lua_pushglobaltable(lua);
    lua_newtable(lua);
    lua_pushcfunction(lua, undefined_name);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    lua_pop(lua, 1);
}
