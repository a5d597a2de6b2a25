// What every unit test includes: cmocka, and a short way to declare a test.
#ifndef KERNMINT_TESTS_UNIT_H
#define KERNMINT_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name([[maybe_unused]] void **state)

#define assert_holds(text, part)                                                                                       \
    do {                                                                                                               \
        if (!strstr(text, part))                                                                                       \
            fail_msg("'%s' lacks '%s'", text, part);                                                                   \
    } while (0)

#endif
