#include "cli/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR = 20, USUAL_COLUMNS = 80 };

void progress_show(double share, const char *text) {
    static char buffer[BUFSIZ];
    struct winsize terminal;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0)
        return;
    char bar[BAR + 1] = "", line[256];
    for (int i = 0; i < BAR; i++)
        bar[i] = i + 1 <= share * BAR ? '#' : '-';
    snprintf(line, sizeof line, "[%s] %s", bar, text);
    progress_clear();
    setvbuf(stderr, buffer, _IOLBF, sizeof buffer);
    const int width = fprintf(stderr, "%.*s", (terminal.ws_col ? terminal.ws_col : USUAL_COLUMNS) - 1, line);
    fflush(stderr);
    fprintf(stderr, "\r%*s\r", width, ""); // with no newline, this waits in the buffer
}

void progress_clear() {
    fflush(stderr);
}
