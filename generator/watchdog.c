// A timer costs nothing while Lua runs, unlike a counting hook, and also sees time spent inside C functions.
#include "generator/watchdog.h"

#include <lauxlib.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "generator/base.h"

enum { LEVELS_SEARCHED = 100 };

static lua_State *volatile watched;
static const char *volatile watched_input;
static volatile sig_atomic_t expired;
static timer_t timer;
static char stopped_at[POSITION_SIZE];

bool is_authored_frame(lua_State *lua, lua_Debug *frame) {
    return lua_getinfo(lua, "Sl", frame) && frame->currentline > 0 && !strstr(frame->source, FRONT_FOLDER);
}

void authored_position(lua_State *lua, const char *fallback, char position[POSITION_SIZE]) {
    lua_Debug frame;
    for (int level = 0; level < LEVELS_SEARCHED && lua_getstack(lua, level, &frame); level++) {
        if (is_authored_frame(lua, &frame)) {
            snprintf(position, POSITION_SIZE, "%s:%d", frame.source + 1, frame.currentline);
            return;
        }
    }
    snprintf(position, POSITION_SIZE, "%s", fallback);
}

// The hook stays on, so code that catches this error meets it again at its next instruction.
static void interrupt(lua_State *lua, lua_Debug *) {
    if (!*stopped_at)
        authored_position(lua, watched_input, stopped_at);
    luaL_error(lua, TIME_LIMIT_MESSAGE);
}

static void on_timer(int) {
    if (!expired) {
        expired = true;
        lua_sethook(watched, interrupt, LUA_MASKCOUNT, 1);
        return;
    }
    // Lua has run no instruction for a second, so its frames are at rest.
    static const char reason[] = ": " TIME_LIMIT_MESSAGE "\n";
    char message[POSITION_SIZE + sizeof reason];
    authored_position(watched, watched_input, message);
    memcpy(message + strlen(message), reason, sizeof reason);
    _exit(write(STDERR_FILENO, message, strlen(message)) < 0 ? STATUS_UNAVAILABLE : STATUS_BAD_INPUT);
}

bool watchdog_start(lua_State *lua, const char *where) {
    watched = lua;
    watched_input = where;
    expired = false;
    *stopped_at = '\0';
    const struct sigaction action = {.sa_handler = on_timer, .sa_flags = SA_RESTART};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM, ._sigev_un._tid = gettid()};
    const struct itimerspec times = {.it_value.tv_sec = TIME_LIMIT_SECONDS, .it_interval.tv_sec = 1};
    return sigaction(SIGVTALRM, &action, nullptr) == 0 && timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0 &&
           timer_settime(timer, 0, &times, nullptr) == 0;
}

const char *watchdog_stop() {
    timer_delete(timer);
    return *stopped_at ? stopped_at : nullptr;
}
