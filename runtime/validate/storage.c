#include "runtime/validate/storage.h"

#include <sys/mman.h>
#include <unistd.h>

#include "runtime/validate/bytes.h"

enum { FENCE = 16 << 20, GUARD = 64 << 10, HUGE_PAGE = 2 << 20 };

static size_t round_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

// Whole pages between two fences that cannot be read or written.
static uint8_t *map_fenced(size_t size, struct km_pages *pages) {
    uint8_t *start = mmap(nullptr, size + 2UL * FENCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return nullptr;
    *pages = (struct km_pages){start, size + 2UL * FENCE};
    if (size >= HUGE_PAGE)
        madvise(start + FENCE, size, MADV_HUGEPAGE);
    return mprotect(start + FENCE, size, PROT_READ | PROT_WRITE) ? nullptr : start + FENCE;
}

static size_t tensor_bytes(const struct km_buffer *buffer) {
    return buffer->shape.count * km_types[buffer->type].size;
}

static size_t guarded_bytes(const struct km_storage *storage) {
    return storage->guard_before + storage->buffer->bytes + storage->guard_after;
}

static bool create_tensor(const struct km_storage *storage, bool may_share, struct km_pages *pages,
                          struct km_tensor *tensor) {
    const struct km_buffer *buffer = storage->buffer;
    const bool shares = may_share && km_layout_is_plain(&buffer->shape, &buffer->layout);
    *tensor = (struct km_tensor){buffer->type, buffer->shape,
                                 shares ? storage->image : map_fenced(tensor_bytes(buffer), pages)};
    return tensor->data;
}

// A CPU device works in the image itself, which ends at its fence, so that even a stray read there crashes. Oclgrind
// checks accesses itself, but only against whole buffers.
static bool create_image(const struct km_device *device, struct km_storage *storage) {
    const size_t bytes = storage->buffer->bytes, aligned = round_up(bytes ? bytes : 1, device->alignment);
    if (device->kind != KM_SIMULATOR && aligned + 2UL * GUARD <= device->buffer_bytes) {
        const size_t page = sysconf(_SC_PAGESIZE), to_end = aligned + (device->kind == KM_CPU ? 0 : GUARD);
        storage->guard_before = round_up(to_end + page, page) - to_end;
        storage->guard_after = to_end - bytes;
    } else {
        storage->guard_after = !bytes; // OpenCL has no empty buffers
    }
    uint8_t *start = map_fenced(guarded_bytes(storage), &storage->pages[0]);
    storage->image = start ? start + storage->guard_before : nullptr;
    return start;
}

bool km_storage_create(const struct km_queue *queue, const struct km_buffer *buffer, struct km_storage *storage,
                       struct km_error *error) {
    *storage = (struct km_storage){.buffer = buffer};
    if (!create_image(queue->device, storage) ||
        (km_is_read(buffer) && !create_tensor(storage, buffer->role == KM_IN, &storage->pages[1], &storage->input)) ||
        (km_is_written(buffer) && !create_tensor(storage, true, &storage->pages[2], &storage->output)))
        return km_fail(error, KM_UNAVAILABLE, "out of memory for the %zu bytes of %s", buffer->bytes, buffer->name);
    const bool in_place = queue->device->kind == KM_CPU;
    const cl_buffer_region region = {storage->guard_before, buffer->bytes ? buffer->bytes : 1};
    cl_int status = CL_SUCCESS;
    storage->guarded =
        clCreateBuffer(queue->context, CL_MEM_READ_WRITE | (in_place ? CL_MEM_USE_HOST_PTR : 0), guarded_bytes(storage),
                       in_place ? storage->image - region.origin : nullptr, &status);
    if (!status)
        storage->memory = clCreateSubBuffer(storage->guarded, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    return km_cl_ok(status, "cannot allocate a buffer", error);
}

void km_storage_free(struct km_storage *storage) {
    if (storage->memory)
        clReleaseMemObject(storage->memory);
    if (storage->guarded)
        clReleaseMemObject(storage->guarded);
    for (size_t i = 0; i < sizeof storage->pages / sizeof *storage->pages; i++)
        if (storage->pages[i].start)
            munmap(storage->pages[i].start, storage->pages[i].size);
    *storage = (struct km_storage){};
}

// A tag's layout fills this much with elements and padding. The rest, and a view's gaps, are not the kernel's.
static size_t padded_bytes(const struct km_buffer *buffer) {
    return buffer->layout.is_view ? 0 : buffer->layout.extent * km_types[buffer->type].size;
}

void km_storage_prepare(struct km_storage *storage, uint8_t poison) {
    const struct km_buffer *buffer = storage->buffer;
    const bool shares = storage->input.data == storage->image;
    const size_t filled = shares ? tensor_bytes(buffer) : km_is_read(buffer) ? padded_bytes(buffer) : 0;
    storage->poison = poison;
    memset(storage->image - storage->guard_before, poison, storage->guard_before);
    km_set_bytes(storage->image + filled, poison, buffer->bytes - filled + storage->guard_after);
    if (km_is_read(buffer) && !shares) {
        if (filled > tensor_bytes(buffer))
            km_set_bytes(storage->image, 0, filled);
        km_pack(&storage->input, &buffer->layout, storage->image);
        if (buffer->layout.is_view) // its elements may overlap
            km_unpack_tensor(&storage->input, &buffer->layout, storage->image);
    }
    if (buffer->role == KM_IN)
        storage->hash = km_hash_bytes(storage->image, buffer->bytes);
}

bool km_storage_upload(const struct km_queue *queue, const struct km_storage *storage, struct km_error *error) {
    return km_cl_ok(clEnqueueWriteBuffer(queue->commands, storage->guarded, CL_FALSE, 0, guarded_bytes(storage),
                                         storage->image - storage->guard_before, 0, nullptr, nullptr),
                    "cannot write a buffer", error);
}

bool km_storage_download(const struct km_queue *queue, const struct km_storage *storage, struct km_error *error) {
    return km_cl_ok(clEnqueueReadBuffer(queue->commands, storage->guarded, CL_FALSE, 0, guarded_bytes(storage),
                                        storage->image - storage->guard_before, 0, nullptr, nullptr),
                    "cannot read a buffer", error);
}

// How many bytes among the image's first `size` are neither part of an element nor `value`.
static size_t count_strays(const struct km_storage *storage, uint8_t value, size_t size) {
    const size_t elements = tensor_bytes(storage->buffer);
    return size <= elements ? 0
                            : km_count_other_bytes(storage->image, value, size) -
                                  km_count_other_bytes(storage->output.data, value, elements);
}

static bool inspect_output(struct km_storage *storage, struct km_error *error) {
    const struct km_buffer *buffer = storage->buffer;
    const size_t padded = padded_bytes(buffer), padding = count_strays(storage, 0, padded);
    const size_t outside = buffer->layout.is_view
                               ? count_strays(storage, storage->poison, buffer->bytes)
                               : km_count_other_bytes(storage->image + padded, storage->poison, buffer->bytes - padded);
    if (outside)
        return km_fail(error, KM_KERNEL_FAULT, "%s: %zu bytes outside the tensor were written", buffer->name, outside);
    return !padding || km_fail(error, KM_KERNEL_FAULT, "%s: %zu bytes of padding are not zero", buffer->name, padding);
}

// Unpacking costs many times more than hashing, and a tuner's candidates all write the same bytes.
static void unpack_if_changed(struct km_storage *storage) {
    const uint64_t hash = km_hash_bytes(storage->image, storage->buffer->bytes);
    if (hash != storage->hash)
        km_unpack_tensor(&storage->output, &storage->buffer->layout, storage->image);
    storage->hash = hash;
}

bool km_storage_inspect(struct km_storage *storage, struct km_error *error) {
    const struct km_buffer *buffer = storage->buffer;
    const uint8_t *image = storage->image;
    if (km_is_written(buffer) && storage->output.data != image)
        unpack_if_changed(storage);
    const size_t before = km_count_other_bytes(image - storage->guard_before, storage->poison, storage->guard_before);
    const size_t after = km_count_other_bytes(image + buffer->bytes, storage->poison, storage->guard_after);
    if (before || after)
        return km_fail(error, KM_KERNEL_FAULT, "%s: %zu bytes were written %s", buffer->name, after ? after : before,
                       after ? "past its end" : "before its start");
    if (buffer->role == KM_IN && km_hash_bytes(image, buffer->bytes) != storage->hash)
        return km_fail(error, KM_KERNEL_FAULT, "%s: this input was changed", buffer->name);
    return !km_is_written(buffer) || inspect_output(storage, error);
}
