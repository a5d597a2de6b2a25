// Stops Lua code that runs for too long, and says where it was.
#ifndef KERNMINT_WATCHDOG_H
#define KERNMINT_WATCHDOG_H

#include <lua.h>

#define FRONT_FOLDER "/templates/front/"
#define TIME_LIMIT_MESSAGE "exceeded the time limit of 3 seconds: is there an endless loop?"

enum { TIME_LIMIT_SECONDS = 3, POSITION_SIZE = 4200 };

// Counts this thread's processor time. At the limit, `lua` raises an error that pcall cannot hold. If Lua is stuck
// inside one library call, such as a pattern match, the program exits a second later with STATUS_BAD_INPUT.
bool watchdog_start(lua_State *lua, const char *where);
// Returns the "file:line" at which the limit was reached, or nullptr if it was not.
const char *watchdog_stop();

// Whether a frame from lua_getstack() is in a spec or a template, rather than in C or templates/front/.
bool is_authored_frame(lua_State *lua, lua_Debug *frame);
// "file:line" of the innermost such frame, or else `fallback`.
void authored_position(lua_State *lua, const char *fallback, char position[POSITION_SIZE]);

#endif
