#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "generator/base.h"
#include "generator/template.h"

static size_t count_line_ends(const char *text) {
    size_t count = 0;
    for (; (text = strchr(text, '\n')); text++)
        count++;
    return count;
}

// One template line must be one Lua line.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = must(strndup((const char *)data, size));
    size_t line = 0;
    const char *error = nullptr;
    char *lua = template_to_lua(text, &line, &error);
    if (lua ? count_line_ends(lua) + ends_with(text, "\n") != count_line_ends(text) : !error)
        abort();
    free(lua);
    free(text);
    return 0;
}
