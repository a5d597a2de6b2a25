#include "generator/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "generator/index/arena.h"
#include "generator/roots.h"
#include "generator/watchdog.h"

enum { TRACEBACK_LEVELS = 24 };

static void *allocate(void *context, void *block, size_t old_size, size_t new_size) {
    return heap_resize(&((struct host *)context)->heap, block, old_size, new_size);
}

struct host *host_of(lua_State *lua) {
    void *host = nullptr;
    lua_getallocf(lua, &host);
    return host;
}

enum status host_open(struct host *host, const struct strings *include_dirs) {
    *host = (struct host){};
    const enum status status = roots_find(include_dirs, &host->roots);
    if (status)
        return status;
    host->lua = must(lua_newstate(allocate, host));
    lua_gc(host->lua, LUA_GCGEN, 30, 100); // a kernel's garbage is then reused while it is still in the cache
    library_open(host->lua);
    return STATUS_OK;
}

void host_close(struct host *host) {
    if (host->lua)
        lua_close(host->lua);
    heap_release(&host->heap);
    strings_free(&host->roots);
    strings_free(&host->files_read);
}

// Lua shortens a long path at the start of a message to "...tail:". Returns the whole path, and skips the short one.
static const char *restore_path(const struct host *host, const char **message) {
    const size_t short_length = LUA_IDSIZE - 1;
    if (!starts_with(*message, "...") || strlen(*message) <= short_length)
        return "";
    char tail[LUA_IDSIZE];
    snprintf(tail, short_length - 2, "%s", *message + 3);
    for (size_t i = host->files_read.count; i-- > 0;) {
        if (ends_with(host->files_read.items[i], tail)) {
            *message += short_length;
            return host->files_read.items[i];
        }
    }
    return "";
}

static bool has_position(const char *message) {
    for (const char *colon = message; (colon = strpbrk(colon, ":\n")) && *colon == ':'; colon++) {
        const size_t digits = strspn(colon + 1, "0123456789");
        if (digits && starts_with(colon + 1 + digits, ": "))
            return true;
    }
    return false;
}

static void print_traceback(lua_State *thread, const char *where) {
    lua_Debug frame, last = {};
    for (int level = 0; level < TRACEBACK_LEVELS && lua_getstack(thread, level, &frame); level++) {
        if (!is_authored_frame(thread, &frame))
            continue;
        if (ends_with(frame.source, "/lib/driver.lua")) // from here up, every traceback is alike
            break;
        if (last.source && (frame.source != last.source || frame.currentline != last.currentline))
            fprintf(stderr, "    called from %s:%d\n", frame.source + 1, frame.currentline);
        last = frame;
    }
    if (last.source && !starts_with(where, last.source + 1))
        fprintf(stderr, "    while working on %s\n", where);
}

// The message of an error from front/errors.lua, which blames the input rather than the code that raised it.
static const char *input_error(lua_State *lua) {
    if (!lua_istable(lua, -1))
        return nullptr;
    lua_pushliteral(lua, "bad_input");
    return lua_rawget(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -1) : nullptr;
}

// A failed coroutine keeps its frames, even after a memory error, for which Lua calls no message handler.
static void report(struct host *host, lua_State *thread, const char *timed_out_at, const char *where) {
    lua_xmove(thread, host->lua, 1);
    const char *message = lua_type(host->lua, -1) == LUA_TSTRING ? lua_tostring(host->lua, -1) : nullptr;
    const char *blamed_on_input = input_error(host->lua);
    char position[POSITION_SIZE];
    authored_position(thread, where, position);
    if (timed_out_at) {
        complain(STATUS_BAD_INPUT, "%s: %s", timed_out_at, TIME_LIMIT_MESSAGE);
    } else if (blamed_on_input) {
        complain(STATUS_BAD_INPUT, "%s: %s", where, blamed_on_input);
        return;
    } else if (!message) {
        complain(STATUS_BAD_INPUT, "%s: an error was raised without a message", position);
    } else if (strcmp(message, "not enough memory") == 0) {
        complain(STATUS_BAD_INPUT, "%s: exceeded the memory limit of %d MiB", position, HOST_MEMORY_MIB);
    } else if (has_position(message) && !strstr(message, FRONT_FOLDER)) {
        const char *path = restore_path(host, &message);
        const char *hint = strstr(message, "near '<\\")
                               ? ", a character that is not plain ASCII, such as a no-break space or a curly quote"
                               : "";
        complain(STATUS_BAD_INPUT, "%s%.2000s%s", path, message, hint);
    } else {
        complain(STATUS_BAD_INPUT, "%s: %.2000s", position, message);
    }
    print_traceback(thread, where);
}

enum status host_call(struct host *host, int arguments, int results, const char *where) {
    lua_State *lua = host->lua, *thread = lua_newthread(lua);
    const int base = lua_gettop(lua) - arguments - 1;
    lua_insert(lua, base);
    lua_xmove(lua, thread, arguments + 1);

    int returned = 0;
    if (!watchdog_start(thread, where))
        exit(complain(STATUS_UNAVAILABLE, "kernmint: cannot start a timer"));
    host->heap.limit = (size_t)HOST_MEMORY_MIB << 20;
    const bool failed = lua_resume(thread, lua, arguments, &returned) != LUA_OK;
    host->heap.limit = 0;
    const char *timed_out_at = watchdog_stop();
    arena_retire(lua);

    if (failed) {
        report(host, thread, timed_out_at, where);
        lua_settop(lua, base - 1);
        return STATUS_BAD_INPUT;
    }
    lua_checkstack(thread, results);
    lua_settop(thread, results);
    lua_xmove(thread, lua, results);
    lua_remove(lua, base);
    return STATUS_OK;
}

enum status host_require(struct host *host, const char *name) {
    lua_getglobal(host->lua, "require");
    lua_pushstring(host->lua, name);
    return host_call(host, 1, 1, "kernmint");
}

char *host_call_untimed(struct host *host, int arguments) {
    host->heap.limit = (size_t)HOST_MEMORY_MIB << 20;
    const int result = lua_pcall(host->lua, arguments, 0, 0);
    host->heap.limit = 0;
    if (result == LUA_OK)
        return nullptr;
    const char *message = lua_type(host->lua, -1) == LUA_TSTRING ? lua_tostring(host->lua, -1) : "it gave no message";
    const char *path = restore_path(host, &message);
    char *text = result == LUA_ERRMEM ? string_format("exceeded the memory limit of %d MiB", HOST_MEMORY_MIB)
                                      : string_format("%s%.2000s", path, message);
    lua_pop(host->lua, 1);
    return text;
}
