// How kernmint knows its own files. A stamp holds the file's name, so a copy under another name is the user's.
#ifndef KERNMINT_STAMP_H
#define KERNMINT_STAMP_H

// `text` under a comment line that stamps it as NAME.TARGET.EXTENSION. The caller frees it.
char *stamped(const char *name, const char *target, const char *extension, const char *text);

// Whether `text` is a source, header or manifest that was generated as `file_name`, edited since or not.
bool has_stamp(const char *file_name, const char *text);

#endif
