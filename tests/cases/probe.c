// probe MANIFEST [BUFFER=RUNS]...: runs a kernel on given values and prints its outputs, with no reference involved.
// RUNS is `VALUE[*COUNT],...` in memory order, and zeros follow it. 0x... gives an element's bits. Pages of zeros are
// never touched, so an input of many gigabytes costs nothing.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "generator/files.h"
#include "runtime/core/program.h"
#include "runtime/device.h"
#include "runtime/tensor.h"

enum { MOST_BUFFERS = 64, MOST_RUNS = 100, POISON = 0x75 };

static struct km_error error;

static void check(bool ok) {
    if (!ok)
        exit(complain(STATUS_UNAVAILABLE, "probe: %s", error.message));
}

static void fill(const struct km_buffer *buffer, char *bytes, char *runs) {
    const struct km_tensor image = {buffer->type, buffer->shape, bytes};
    const size_t size = km_types[buffer->type].size;
    for (size_t at = 0; *runs; runs += *runs == ',') {
        const bool is_bits = strncmp(runs, "0x", 2) == 0;
        const uint64_t bits = is_bits ? strtoull(runs, nullptr, 16) : 0;
        const char *start = runs;
        const double value = strtod(start, &runs);
        const size_t end = at + (*runs == '*' ? strtoull(runs + 1, &runs, 10) : 1);
        check((runs > start && end * size <= buffer->bytes) ||
              km_fail(&error, KM_UNAVAILABLE, "%s cannot hold %s", buffer->name, start));
        for (; value != 0 && at < end; at++)
            is_bits ? (void)memcpy(bytes + at * size, &bits, size) : km_store(&image, (int64_t)at, 1, &value);
        at = end;
    }
}

static void print(const struct km_buffer *buffer, char *bytes) {
    const struct km_tensor image = {buffer->type, buffer->shape, bytes};
    const size_t size = km_types[buffer->type].size;
    printf("%s=", buffer->name);
    for (size_t first = 0, runs = 0; first < buffer->bytes / size && runs < MOST_RUNS; runs++) {
        size_t end = (first + 1) * size;
        while (end < buffer->bytes && bytes[end] == bytes[end - size])
            end++;
        double value = 0;
        km_load(&image, (int64_t)first, 1, &value);
        printf("%s%.10g", runs ? "," : "", isnan(value) ? NAN : value);
        if (end / size - first > 1)
            printf("*%zu", end / size - first);
        first = end / size;
    }
    putchar('\n');
}

static char *allocate(const struct km_buffer *buffer, char **assignments) {
    char *bytes =
        mmap(nullptr, buffer->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    check(bytes != MAP_FAILED || km_out_of_memory(&error));
    if (!km_is_read(buffer))
        memset(bytes, POISON, buffer->bytes);
    const size_t length = strlen(buffer->name);
    for (; *assignments; assignments++)
        if (strncmp(*assignments, buffer->name, length) == 0 && (*assignments)[length] == '=')
            fill(buffer, bytes, *assignments + length + 1);
    return bytes;
}

int main(int argc, char **argv) {
    static struct km_devices devices;
    struct km_manifest manifest;
    struct km_program program;
    const char *cause = nullptr;
    if (argc < 2)
        return complain(STATUS_BAD_INPUT, "Usage: probe MANIFEST [BUFFER=RUNS]...");
    const char *text = must(file_read_text(argv[1], &cause));
    check(km_manifest_parse(text, strlen(text), &manifest, &error));
    const char *source = must(file_read_text(path_join(path_folder(argv[1]), manifest.source), &cause));
    km_devices_list(&devices);
    const struct km_device *device = km_device_choose(&devices, nullptr, manifest.target, false);
    check(device || km_fail(&error, KM_UNAVAILABLE, "no device"));
    check(km_device_meets(device, &manifest, false, &error));

    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContext(nullptr, 1, &device->id, nullptr, nullptr, &status);
    cl_command_queue queue = clCreateCommandQueue(context, device->id, 0, &status);
    check(km_cl_ok(status, "opening the device", &error));
    check(km_program_build(&manifest, source, context, device->id, &program, &error));
    cl_mem memory[MOST_BUFFERS];
    for (size_t i = 0; i < manifest.buffer_count; i++) {
        const struct km_buffer *buffer = &manifest.buffers[i];
        memory[i] = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, buffer->bytes, allocate(buffer, argv + 2), &status);
        check(km_cl_ok(status, "allocating", &error));
    }
    check(km_program_enqueue(&program, queue, memory, nullptr, &error));
    for (size_t i = 0; i < manifest.buffer_count; i++) {
        const struct km_buffer *buffer = &manifest.buffers[i];
        if (buffer->role == KM_SCRATCH || !km_is_written(buffer))
            continue;
        char *bytes =
            clEnqueueMapBuffer(queue, memory[i], CL_TRUE, CL_MAP_READ, 0, buffer->bytes, 0, nullptr, nullptr, &status);
        check(km_cl_ok(status, "reading", &error));
        print(buffer, bytes);
    }
    return 0;
}
