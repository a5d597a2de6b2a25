// Turns template text into Lua, line for line, so that Lua's errors name template lines.
#ifndef KERNMINT_TEMPLATE_H
#define KERNMINT_TEMPLATE_H

#include <stddef.h>

// The chunk takes an environment and a function, which it calls for each line of text as
//     put(line number, text [, expression's source, expression's value, text]...)
// The caller frees the result. After a mistake it is nullptr, and `line` and `error` say where and what.
char *template_to_lua(const char *text, size_t *line, const char **error);

#endif
