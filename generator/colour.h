// Colour, for terminals only. NO_COLOR turns it off.
#ifndef KERNMINT_COLOUR_H
#define KERNMINT_COLOUR_H

#include <stdio.h>

// ANSI codes.
enum colour { PLAIN = 0, BOLD = 1, RED = 31, GREEN = 32, YELLOW = 33, CYAN = 36 };

bool has_colour(FILE *stream);

// fprintf(), in colour if the stream has it.
[[gnu::format(printf, 3, 4)]] void print_in(enum colour colour, FILE *stream, const char *format, ...);

#endif
