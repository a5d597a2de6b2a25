// Lua's memory, with a limit. Templates make and drop small tables so fast that free lists beat malloc by far.
#ifndef KERNMINT_HEAP_H
#define KERNMINT_HEAP_H

#include <stddef.h>

enum { HEAP_GRAIN = 16, HEAP_SMALL = 256 };

// All zeros is an empty heap with no limit.
struct heap {
    size_t limit, used; // in bytes taken from the system
    struct heap_link *free_lists[HEAP_SMALL / HEAP_GRAIN + 1], *chunks;
    char *unused, *chunk_end;
};

// As lua_Alloc: allocates, resizes or frees. nullptr if the limit would be exceeded.
void *heap_resize(struct heap *heap, void *block, size_t old_size, size_t new_size);
// Call it when every block is freed.
void heap_release(struct heap *heap);

#endif
