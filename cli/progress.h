// A progress bar on standard error, if that is a terminal.
#ifndef KERNMINT_CLI_PROGRESS_H
#define KERNMINT_CLI_PROGRESS_H

// `share` is from 0 to 1. Whatever goes to standard error next erases the bar first.
void progress_show(double share, const char *text);
// Call this before printing to standard output.
void progress_clear();

#endif
