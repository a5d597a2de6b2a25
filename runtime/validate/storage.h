// One buffer of a kernel under test: on the device, and on the host both as laid out and in logical order.
#ifndef KERNMINT_VALIDATE_STORAGE_H
#define KERNMINT_VALIDATE_STORAGE_H

#include "runtime/device.h"
#include "runtime/tensor.h"

// An open device.
struct km_queue {
    const struct km_device *device;
    cl_context context;
    cl_command_queue commands;
    cl_kernel idle; // only on a GPU, once it times a kernel; see head_start.h
    cl_mem idle_result;
};

struct km_pages {
    uint8_t *start;
    size_t size;
};

struct km_storage {
    const struct km_buffer *buffer;
    struct km_tensor input, output; // data is nullptr where the role has none
    uint8_t *image;                 // the buffer's bytes, with guard bytes before and after
    size_t guard_before, guard_after;
    cl_mem guarded, memory; // with and without the guards
    uint8_t poison;
    uint64_t hash; // of the image: as it was sent if the kernel only reads it, else as it was last unpacked
    struct km_pages pages[3];
};

// Call km_storage_free() whatever the result.
bool km_storage_create(const struct km_queue *queue, const struct km_buffer *buffer, struct km_storage *storage,
                       struct km_error *error);
void km_storage_free(struct km_storage *storage);

// Lays out `input`, and sets every byte that the kernel should not depend on to `poison`.
void km_storage_prepare(struct km_storage *storage, uint8_t poison);

// Both only enqueue.
bool km_storage_upload(const struct km_queue *queue, const struct km_storage *storage, struct km_error *error);
bool km_storage_download(const struct km_queue *queue, const struct km_storage *storage, struct km_error *error);

// Sets `output` from the image, and fails if the kernel wrote what it must not or left padding that is not zero.
bool km_storage_inspect(struct km_storage *storage, struct km_error *error);

#endif
