#include "generator/heap.h"

#include <stdlib.h>
#include <string.h>

#include "generator/base.h"

enum { CHUNK = 64 << 10 };

struct heap_link {
    struct heap_link *next;
};

static void *resize_large(struct heap *heap, void *block, size_t old_size, size_t new_size) {
    if (heap->limit && new_size > old_size &&
        (new_size > heap->limit || heap->used + (new_size - old_size) > heap->limit))
        return nullptr;
    heap->used += new_size - old_size;
    return must(realloc(block, new_size));
}

static void push(struct heap_link **list, void *block) {
    struct heap_link *link = block;
    link->next = *list;
    *list = link;
}

static size_t grains(size_t size) {
    return (size + HEAP_GRAIN - 1) / HEAP_GRAIN;
}

static void *take_small(struct heap *heap, size_t size) {
    struct heap_link **list = &heap->free_lists[grains(size)], *reused = *list;
    if (reused) {
        *list = reused->next;
        return reused;
    }
    if (!heap->chunks || heap->chunk_end - heap->unused < HEAP_SMALL) {
        char *chunk = resize_large(heap, nullptr, 0, CHUNK);
        if (!chunk)
            return nullptr;
        push(&heap->chunks, chunk);
        heap->unused = chunk + HEAP_GRAIN;
        heap->chunk_end = chunk + CHUNK;
    }
    void *block = heap->unused;
    heap->unused += grains(size) * HEAP_GRAIN;
    return block;
}

void *heap_resize(struct heap *heap, void *block, size_t old_size, size_t new_size) {
    if (block && old_size > HEAP_SMALL && new_size > HEAP_SMALL)
        return resize_large(heap, block, old_size, new_size);
    void *moved = nullptr;
    if (new_size)
        moved = new_size > HEAP_SMALL ? resize_large(heap, nullptr, 0, new_size) : take_small(heap, new_size);
    if (!block || (new_size && !moved))
        return moved;
    if (moved)
        memcpy(moved, block, old_size < new_size ? old_size : new_size);
    if (old_size > HEAP_SMALL) {
        heap->used -= old_size;
        free(block);
    } else {
        push(&heap->free_lists[grains(old_size)], block);
    }
    return moved;
}

void heap_release(struct heap *heap) {
    for (struct heap_link *next; heap->chunks; heap->chunks = next) {
        next = heap->chunks->next;
        free(heap->chunks);
    }
}
