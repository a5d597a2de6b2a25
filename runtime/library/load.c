#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "runtime/device.h"
#include "runtime/library/kernel.h"

enum kernmint_status km_report(struct kernmint_error *error, enum kernmint_status status, const char *format, ...) {
    if (!error)
        return status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return error->status = status;
}

static const char *without_byte_order_mark(const char *text) {
    return strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text;
}

// The caller frees it. nullptr on failure.
static char *read_text(const char *path, struct kernmint_error *error) {
    char *text = nullptr, cause[256];
    size_t capacity = 0;
    FILE *file = fopen(path, "re");
    const ssize_t size = file ? getdelim(&text, &capacity, '\0', file) : -1;
    const char *fault = !file || ferror(file) || (size < 0 && !feof(file)) ? strerror_r(errno, cause, sizeof cause)
                        : size <= 0                                        ? "it is empty"
                        : !text[size - 1]                                  ? "it is binary or UTF-16"
                                                                           : nullptr;
    if (file)
        fclose(file);
    if (!fault)
        return text;
    km_report(error, KERNMINT_BAD_MANIFEST, "cannot read %s: %s", path, fault);
    free(text);
    return nullptr;
}

static struct kernmint_buffer describe(const struct km_buffer *buffer, const json_t *json) {
    static const enum kernmint_role roles[] = {
        [KM_IN] = KERNMINT_IN, [KM_OUT] = KERNMINT_OUT, [KM_INOUT] = KERNMINT_INOUT, [KM_SCRATCH] = KERNMINT_SCRATCH};
    if (buffer->role == KM_SCRATCH)
        return (struct kernmint_buffer){.name = buffer->name, .role = KERNMINT_SCRATCH, .bytes = buffer->bytes};
    return (struct kernmint_buffer){.name = buffer->name,
                                    .role = roles[buffer->role],
                                    .bytes = buffer->bytes,
                                    .type = km_types[buffer->type].name,
                                    .rank = (size_t)buffer->shape.rank,
                                    .dims = buffer->shape.dims,
                                    .row_major_bytes = (size_t)(buffer->shape.count * km_types[buffer->type].size),
                                    .tag = json_string_value(json_object_get(json, "tag")),
                                    .strides = buffer->layout.is_view ? buffer->layout.strides : nullptr,
                                    .offset = buffer->layout.offset};
}

static enum kernmint_status parse(struct kernmint_kernel *kernel, const char *where, const char *text,
                                  struct kernmint_error *error) {
    if (!kernel)
        return km_report(error, KERNMINT_FAILED, "out of memory");
    struct km_manifest *manifest = &kernel->manifest;
    struct km_error why;
    text = without_byte_order_mark(text);
    if (!km_manifest_parse(text, strlen(text), manifest, &why))
        return km_report(error, why.cause == KM_BAD_MANIFEST ? KERNMINT_BAD_MANIFEST : KERNMINT_FAILED, "%s: %s", where,
                         why.message);
    kernel->buffers = calloc(manifest->buffer_count + 1, sizeof *kernel->buffers);
    kernel->bound = calloc(manifest->buffer_count + 1, sizeof(cl_mem));
    kernel->extents = calloc(manifest->buffer_count + 1, sizeof *kernel->extents);
    if (!kernel->buffers || !kernel->bound || !kernel->extents)
        return km_report(error, KERNMINT_FAILED, "out of memory");
    const json_t *entries = json_object_get(manifest->json, "buffers");
    for (size_t i = 0; i < manifest->buffer_count; i++)
        kernel->buffers[i] = describe(&manifest->buffers[i], json_array_get(entries, i));
    return KERNMINT_OK;
}

static enum kernmint_status build(struct kernmint_kernel *kernel, const char *source, cl_context context,
                                  cl_device_id id, struct kernmint_error *error) {
    if (!context || !id)
        return km_report(error, KERNMINT_BAD_ARGUMENT, "the context or the device is NULL");
    struct km_device device;
    struct km_error why;
    km_device_describe(id, &device);
    kernel->is_on_cpu = device.kind == KM_CPU;
    if (!km_device_meets(&device, &kernel->manifest, false, &why))
        return km_report(error, KERNMINT_UNSUPPORTED, "%s %s", kernel->manifest.source, why.message);
    if (!km_program_build(&kernel->manifest, without_byte_order_mark(source), context, id, &kernel->program, &why))
        return km_report(error, why.cause == KM_BUILD_FAILED ? KERNMINT_BUILD_FAILED : KERNMINT_FAILED, "%s",
                         why.message);
    return KERNMINT_OK;
}

struct kernmint_kernel *kernmint_load_text(const char *manifest, const char *source, cl_context context,
                                           cl_device_id device, struct kernmint_error *error) {
    struct kernmint_kernel *kernel = calloc(1, sizeof *kernel);
    if (!parse(kernel, "manifest", manifest, error) && !build(kernel, source, context, device, error))
        return kernel;
    kernmint_free(kernel);
    return nullptr;
}

static char *read_beside(const char *path, const char *name, struct kernmint_error *error) {
    char *beside = nullptr;
    if (asprintf(&beside, "%.*s%s", (int)(basename(path) - path), path, name) < 0) {
        km_report(error, KERNMINT_FAILED, "out of memory");
        return nullptr;
    }
    char *text = read_text(beside, error);
    free(beside);
    return text;
}

struct kernmint_kernel *kernmint_load(const char *manifest_path, cl_context context, cl_device_id device,
                                      struct kernmint_error *error) {
    struct kernmint_kernel *kernel = calloc(1, sizeof *kernel);
    char *manifest = read_text(manifest_path, error), *source = nullptr;
    if (manifest && !parse(kernel, manifest_path, manifest, error))
        source = read_beside(manifest_path, kernel->manifest.source, error);
    if (!source || build(kernel, source, context, device, error)) {
        kernmint_free(kernel);
        kernel = nullptr;
    }
    free(source);
    free(manifest);
    return kernel;
}

void kernmint_free(struct kernmint_kernel *kernel) {
    if (!kernel)
        return;
    km_program_free(&kernel->program);
    km_manifest_free(&kernel->manifest);
    free(kernel->buffers);
    free(kernel->bound);
    free(kernel->extents);
    free(kernel);
}
