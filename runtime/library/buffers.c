#include "runtime/library/kernel.h"

enum { CHUNK = 1024 };

const struct km_buffer *km_buffer_named(const struct kernmint_kernel *kernel, const char *name,
                                        struct kernmint_error *error) {
    const struct km_buffer *buffer = km_manifest_buffer(&kernel->manifest, name);
    if (!buffer)
        km_report(error, KERNMINT_BAD_ARGUMENT, "%s has no buffer '%s'", kernel->manifest.name, name);
    return buffer;
}

const struct kernmint_buffer *kernmint_buffer_at(const struct kernmint_kernel *kernel, size_t index) {
    return index < kernel->manifest.buffer_count ? &kernel->buffers[index] : nullptr;
}

const struct kernmint_buffer *kernmint_buffer_named(const struct kernmint_kernel *kernel, const char *name) {
    const struct km_buffer *buffer = km_buffer_named(kernel, name, nullptr);
    return buffer ? &kernel->buffers[buffer - kernel->manifest.buffers] : nullptr;
}

// Inlined with a constant `size`, each copy is one move.
static inline void copy_elements(char *to, const char *from, size_t size, bool packs, int64_t first, int count,
                                 const int64_t *offsets) {
    for (int i = 0; i < count; i++)
        memcpy(to + size * (packs ? offsets[i] : first + i), from + size * (packs ? first + i : offsets[i]), size);
}

static enum kernmint_status copy(const struct kernmint_kernel *kernel, const char *name, const char *from, char *to,
                                 bool packs, struct kernmint_error *error) {
    const struct km_buffer *buffer = km_buffer_named(kernel, name, error);
    if (!buffer)
        return KERNMINT_BAD_ARGUMENT;
    if (buffer->role == KM_SCRATCH)
        return km_report(error, KERNMINT_BAD_ARGUMENT, "%s is scratch, which has no layout", name);
    const int64_t total = buffer->shape.count;
    const int size = km_types[buffer->type].size;
    if (packs && !buffer->layout.is_view && buffer->bytes > (size_t)(total * size))
        memset(to, 0, buffer->bytes);
    for (int64_t first = 0; first < total; first += CHUNK) {
        const int count = total - first < CHUNK ? (int)(total - first) : CHUNK;
        int64_t offsets[CHUNK];
        km_layout_offsets(&buffer->shape, &buffer->layout, first, count, offsets);
        size == 1   ? copy_elements(to, from, 1, packs, first, count, offsets)
        : size == 2 ? copy_elements(to, from, 2, packs, first, count, offsets)
        : size == 4 ? copy_elements(to, from, 4, packs, first, count, offsets)
                    : copy_elements(to, from, 8, packs, first, count, offsets);
    }
    return KERNMINT_OK;
}

enum kernmint_status kernmint_pack(const struct kernmint_kernel *kernel, const char *name, const void *row_major,
                                   void *laid_out, struct kernmint_error *error) {
    return copy(kernel, name, row_major, laid_out, true, error);
}

enum kernmint_status kernmint_unpack(const struct kernmint_kernel *kernel, const char *name, const void *laid_out,
                                     void *row_major, struct kernmint_error *error) {
    return copy(kernel, name, laid_out, row_major, false, error);
}
