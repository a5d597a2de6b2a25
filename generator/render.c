// host.render(path, env): runs a compiled template and joins its lines.
#include <stdlib.h>
#include <string.h>

#include "generator/host.h"
#include "generator/lexer.h"
#include "generator/template.h"

// A trace mark's number is FILE * MARK_LINES + LINE, where FILE indexes the files read.
enum { MARK_LINES = 100000000, DEEPEST_LIST = 16 };

char *render_origin(const struct host *host, unsigned long mark) {
    if (!mark || mark / MARK_LINES >= host->files_read.count)
        return nullptr;
    return string_format("%s:%lu", host->files_read.items[mark / MARK_LINES], mark % MARK_LINES);
}

static void push_joined(lua_State *lua, int lines) {
    luaL_Buffer buffer;
    luaL_buffinit(lua, &buffer);
    for (lua_Integer i = 1, count = (lua_Integer)lua_rawlen(lua, lines); i <= count; i++) {
        if (i > 1)
            luaL_addchar(&buffer, '\n');
        lua_rawgeti(lua, lines, i);
        luaL_addvalue(&buffer);
    }
    luaL_pushresult(&buffer);
}

static void make_text(lua_State *lua, int value, const char *expression, int depth);

static void push_list_text(lua_State *lua, int list, const char *expression, int depth) {
    if (depth == DEEPEST_LIST)
        luaL_error(lua, "${%s} holds lists nested too deeply", expression);
    luaL_checkstack(lua, 8, nullptr);
    lua_Integer count = 0;
    for (lua_pushnil(lua); lua_next(lua, list); lua_pop(lua, 1))
        count++;
    lua_newtable(lua);
    const int lines = lua_gettop(lua);
    for (lua_Integer i = 1, kept = 0; i <= count; i++) {
        if (lua_rawgeti(lua, list, i) == LUA_TNIL)
            luaL_error(lua, "${%s} is a table that is not a list, or a list that holds nil", expression);
        const bool is_table = lua_istable(lua, -1);
        make_text(lua, lines + 1, expression, depth + 1);
        if (is_table && !lua_rawlen(lua, -1))
            lua_pop(lua, 1);
        else
            lua_rawseti(lua, lines, ++kept);
    }
    push_joined(lua, lines);
    lua_remove(lua, lines);
}

// Replaces a value on the stack with the text that it inserts.
static void make_text(lua_State *lua, int value, const char *expression, int depth) {
    const char *verb = depth ? "holds" : "is";
    if (lua_type(lua, value) == LUA_TSTRING)
        return;
    if (lua_isinteger(lua, value))
        luaL_tolstring(lua, value, nullptr);
    else if (lua_type(lua, value) == LUA_TNUMBER)
        luaL_error(lua, "${%s} %s the float %f: use // for integers, or format it", expression, verb,
                   lua_tonumber(lua, value));
    else if (!lua_istable(lua, value) && !lua_isuserdata(lua, value))
        luaL_error(lua, "${%s} %s %s%s", expression, verb, lua_isnil(lua, value) ? "" : "a ",
                   luaL_typename(lua, value));
    else if (!luaL_callmeta(lua, value, "__tostring"))
        push_list_text(lua, value, expression, depth);
    else if (!lua_isstring(lua, -1))
        luaL_error(lua, "${%s}: __tostring gave no string", expression);
    lua_tostring(lua, -1);
    lua_replace(lua, value);
}

// Ends each line of the string on top of the stack with a trace mark.
static void mark_lines(lua_State *lua, lua_Integer origin) {
    const char *text = lua_tostring(lua, -1);
    const char *mark = lua_pushfstring(lua, "%c%I%c", MARK_BEGIN, origin, MARK_END);
    lua_pushfstring(lua, "%s%s", luaL_gsub(lua, text, "\n", lua_pushfstring(lua, "%s\n", mark)), mark);
}

// The `put` of template.h. Its upvalues are the lines so far and the template's file number.
static int put(lua_State *lua) {
    const int count = lua_gettop(lua), lines = lua_upvalueindex(1);
    for (int value = 4; value <= count; value += 3)
        make_text(lua, value, lua_tostring(lua, value - 1), 0);
    luaL_Buffer buffer;
    luaL_buffinit(lua, &buffer);
    for (int i = 2; i <= count; i++) {
        size_t length = 0;
        const char *text = i % 3 ? luaL_checklstring(lua, i, &length) : "";
        luaL_addlstring(&buffer, text, length);
    }
    luaL_pushresult(&buffer);
    const char *text = lua_tostring(lua, -1);
    const bool is_blank = !text[strspn(text, " \t")];
    if (is_blank && count > 2)
        return 0;
    if (!is_blank && host_of(lua)->tracing)
        mark_lines(lua, lua_tointeger(lua, lua_upvalueindex(2)) * MARK_LINES + lua_tointeger(lua, 1) % MARK_LINES);
    lua_rawseti(lua, lines, (lua_Integer)lua_rawlen(lua, lines) + 1);
    return 0;
}

// __index of a template's globals. Its upvalue is the `env` given to render.
static int look_up(lua_State *lua) {
    lua_pushvalue(lua, 2);
    if (lua_gettable(lua, lua_upvalueindex(1)) != LUA_TNIL)
        return 1;
    lua_pushglobaltable(lua);
    lua_pushvalue(lua, 2);
    if (lua_rawget(lua, -2) == LUA_TNIL)
        return luaL_error(lua, "undefined name '%s'", luaL_tolstring(lua, 2, nullptr));
    return 1;
}

// Pushes { chunk, file number }.
static void compile(lua_State *lua, const char *relative) {
    library_push_file(lua, relative);
    const char *path = lua_tostring(lua, -2), *error = nullptr;
    size_t line = 0;
    char *code = template_to_lua(lua_tostring(lua, -1), &line, &error);
    if (!code) {
        lua_pushfstring(lua, "%s:%I: %s", path, (lua_Integer)line, error);
        lua_error(lua);
    }
    library_push_owned(lua, code);
    lua_createtable(lua, 2, 0);
    library_load(lua, lua_tostring(lua, -2), path);
    lua_rawseti(lua, -2, 1);
    lua_Integer file = 0;
    while (strcmp(host_of(lua)->files_read.items[file], path) != 0)
        file++;
    lua_pushinteger(lua, file);
    lua_rawseti(lua, -2, 2);
}

int render(lua_State *lua) {
    enum { PATH = 1, ENV, LINES, CACHE };
    const char *relative = luaL_checkstring(lua, PATH);
    luaL_checktype(lua, ENV, LUA_TTABLE);
    lua_settop(lua, ENV);
    lua_newtable(lua);
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, "compiled templates");
    if (lua_getfield(lua, CACHE, relative) == LUA_TNIL) {
        compile(lua, relative);
        lua_pushvalue(lua, -1);
        lua_setfield(lua, CACHE, relative);
    }
    const int compiled = lua_gettop(lua);
    lua_rawgeti(lua, compiled, 1);

    lua_newtable(lua);
    lua_createtable(lua, 0, 1);
    lua_pushvalue(lua, ENV);
    lua_pushcclosure(lua, look_up, 1);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);

    lua_pushvalue(lua, LINES);
    lua_rawgeti(lua, compiled, 2);
    lua_pushcclosure(lua, put, 2);

    lua_call(lua, 2, 0);
    push_joined(lua, LINES);
    return 1;
}
