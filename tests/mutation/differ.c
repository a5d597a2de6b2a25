// differ MANIFEST OTHER_SOURCE: do a kernel and a changed copy of its source ever give different bits?
// This judges the validator, so it uses none of its fills, references or comparisons.
// Exit status: 0 same, 1 not, 4 only as two right ways to sum in f32 may.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/candidates.h"
#include "generator/files.h"
#include "runtime/core/program.h"
#include "runtime/device.h"
#include "runtime/tensor.h"

enum { ROUNDS = 60, MARGIN = 1 << 16, MOST_BUFFERS = 64 };
enum { ROUNDS_OTHERWISE = 4 };
enum data { SMALL_INTEGERS, REALS, ANY_BITS, DATA_KINDS };

static struct km_error error;

static void check(bool ok) {
    if (!ok)
        exit(complain(STATUS_UNAVAILABLE, "differ: %s", error.message));
}

static void draw(const struct km_buffer *buffer, enum data data, char *bytes) {
    const struct km_tensor image = {buffer->type, buffer->shape, bytes};
    const int size = km_types[buffer->type].size;
    memset(bytes, 0, buffer->bytes);
    for (int64_t i = 0, offset = 0; i < buffer->shape.count; i++) {
        double value = data == SMALL_INTEGERS ? (double)(lrand48() % 7 - 3) : 4 * drand48() - 2;
        km_layout_offsets(&buffer->shape, &buffer->layout, i, 1, &offset);
        km_round(buffer->type, 1, &value);
        km_store(&image, offset, 1, &value);
        for (int byte = 0; byte < size && (data == ANY_BITS || (data == REALS && !km_is_float(buffer->type))); byte++)
            bytes[offset * size + byte] = (char)lrand48();
    }
}

// Leaves each buffer, with a margin after it, in `bytes`.
static void run(const struct km_manifest *manifest, const struct km_program *program, cl_context context,
                cl_command_queue queue, int round, char **bytes) {
    // Where a convolution's Inf and NaN spread is left open, so it gets none.
    const int kinds = strstr(manifest->op, "conv") ? ANY_BITS : DATA_KINDS;
    cl_mem memory[MOST_BUFFERS];
    cl_int status = CL_SUCCESS;
    srand48(round);
    for (size_t i = 0; i < manifest->buffer_count; i++) {
        const struct km_buffer *buffer = &manifest->buffers[i];
        bytes[i] = memset(must(malloc(buffer->bytes + MARGIN)), 255 - 4 * round, buffer->bytes + MARGIN);
        if (km_is_read(buffer))
            draw(buffer, round % kinds, bytes[i]);
        memory[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, buffer->bytes + MARGIN, bytes[i], &status);
        check(km_cl_ok(status, "allocating", &error));
    }
    check(km_program_enqueue(program, queue, memory, nullptr, &error));
    for (size_t i = 0; i < manifest->buffer_count; i++) {
        const size_t size = manifest->buffers[i].bytes + MARGIN;
        status = clEnqueueReadBuffer(queue, memory[i], CL_TRUE, 0, size, bytes[i], 0, nullptr, nullptr);
        check(km_cl_ok(status, "reading", &error));
        clReleaseMemObject(memory[i]);
    }
}

// What is in scratch does not count, nor which NaN a NaN is.
static bool are_same(const struct km_buffer *buffer, char *a, char *b) {
    const int size = km_types[buffer->type].size;
    for (size_t i = 0; buffer->role != KM_SCRATCH && i < buffer->bytes / size; i++) {
        double x = 0, y = 0;
        km_load(&(struct km_tensor){buffer->type, buffer->shape, a}, (int64_t)i, 1, &x);
        km_load(&(struct km_tensor){buffer->type, buffer->shape, b}, (int64_t)i, 1, &y);
        if (km_bits_of(x) != km_bits_of(y) && !(isnan(x) && isnan(y)))
            return false;
    }
    return memcmp(a + buffer->bytes, b + buffer->bytes, MARGIN) == 0;
}

// Whether the RMS difference of two f32 results is within 2^-20 of their RMS, which is what f32 accuracy means.
static bool are_close(const struct km_buffer *buffer, const char *a, const char *b) {
    double size = 0, distance = 0;
    for (size_t i = 0; buffer->type == KM_F32 && i < buffer->bytes / sizeof(float); i++) {
        const double x = ((const float *)a)[i], y = ((const float *)b)[i];
        size += x * x;
        distance += (x - y) * (x - y);
    }
    return size > 0 && distance <= 0x1p-40 * size && memcmp(a + buffer->bytes, b + buffer->bytes, MARGIN) == 0;
}

int main(int argc, char **argv) {
    static struct km_devices devices;
    static struct options options;
    static struct candidates candidates;
    static struct candidate original;
    static const char *sources[2];
    enum status status = STATUS_OK;
    size_t size = 0;
    if (argc != 3 || !(sources[1] = file_read(argv[2], SIZE_MAX / 2, &size)))
        return complain(STATUS_BAD_INPUT, "usage: differ MANIFEST OTHER_SOURCE");
    strings_add(&options.manifests, argv[1]);
    if (candidates_open(&options, nullptr, true, &candidates) || !candidates_next(&candidates, &original, &status) ||
        original.manifest.buffer_count > MOST_BUFFERS)
        return STATUS_BAD_INPUT;
    const struct km_manifest *manifest = &original.manifest;
    const bool emulate = strcmp(manifest->target, "nvidia") == 0;
    sources[0] = original.kernel.source;

    km_devices_list(&devices);
    const struct km_device *device = km_device_choose(&devices, nullptr, manifest->target, emulate);
    if (!device)
        return complain(STATUS_UNAVAILABLE, "differ: no device");
    cl_context context = clCreateContext(nullptr, 1, &device->id, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device->id, 0, nullptr);
    struct km_program programs[2];
    for (int i = 0; i < 2; i++) {
        sources[i] = emulate ? must(generator_emulate(candidates.generator, sources[i])) : sources[i];
        check(km_program_build(manifest, sources[i], context, device->id, &programs[i], &error));
    }
    bool same = true, close = true;
    for (int round = 0; close && round < ROUNDS; round++) {
        char *results[2][MOST_BUFFERS] = {};
        run(manifest, &programs[0], context, queue, round, results[0]);
        run(manifest, &programs[1], context, queue, round, results[1]);
        for (size_t i = 0; i < manifest->buffer_count; i++) {
            if (!are_same(&manifest->buffers[i], results[0][i], results[1][i])) {
                const bool may_round = strstr(manifest->op, "conv") && round % ANY_BITS == REALS;
                same = false;
                close = close && may_round && are_close(&manifest->buffers[i], results[0][i], results[1][i]);
            }
            free(results[0][i]);
            free(results[1][i]);
        }
    }
    return same ? 0 : close ? ROUNDS_OTHERWISE : 1;
}
