#include "runtime/library/kernel.h"

#define reject(error, ...) km_report(error, KERNMINT_BAD_ARGUMENT, __VA_ARGS__)

static enum kernmint_status bind(struct kernmint_kernel *kernel, const struct kernmint_binding *binding,
                                 struct kernmint_error *error) {
    const struct km_buffer *buffer = km_buffer_named(kernel, binding->name, error);
    if (!buffer)
        return KERNMINT_BAD_ARGUMENT;
    cl_mem *bound = &kernel->bound[buffer - kernel->manifest.buffers];
    if (*bound)
        return reject(error, "%s is bound twice", buffer->name);
    *bound = binding->memory;
    return KERNMINT_OK;
}

static enum kernmint_status check_memory(const struct kernmint_kernel *kernel, const struct km_buffer *buffer,
                                         cl_mem memory, struct km_extent *extent, struct kernmint_error *error) {
    size_t bytes = 0;
    void *host = nullptr;
    *extent = (struct km_extent){};
    if (!buffer->bytes || (!memory && buffer->role == KM_SCRATCH))
        return KERNMINT_OK;
    if (!memory || clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr))
        return reject(error, "%s is not bound to a buffer", buffer->name);
    if (bytes < buffer->bytes)
        return reject(error, "%s needs %zu bytes, but its buffer has %zu", buffer->name, buffer->bytes, bytes);
    clGetMemObjectInfo(memory, CL_MEM_HOST_PTR, sizeof host, &host, nullptr);
    const size_t alignment = buffer->role == KM_SCRATCH || buffer->type == KM_F64 ? 128 : 64;
    if (kernel->is_on_cpu && (uintptr_t)host % alignment) // a vector access would crash
        return reject(error, "%s needs host memory that is aligned to %zu bytes", buffer->name, alignment);
    clGetMemObjectInfo(memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &extent->whole, nullptr);
    clGetMemObjectInfo(memory, CL_MEM_OFFSET, sizeof extent->begin, &extent->begin, nullptr);
    extent->whole = extent->whole ? extent->whole : memory;
    extent->end = extent->begin + buffer->bytes;
    return KERNMINT_OK;
}

// Views can interleave without touching, so they are the caller's business.
static bool clash(const struct kernmint_kernel *kernel, size_t i, size_t j) {
    const struct km_buffer *a = &kernel->manifest.buffers[i], *b = &kernel->manifest.buffers[j];
    const struct km_extent *in_a = &kernel->extents[i], *in_b = &kernel->extents[j];
    return in_a->whole == in_b->whole && in_a->begin < in_b->end && in_b->begin < in_a->end &&
           (a->role != KM_IN || b->role != KM_IN) && !a->layout.is_view && !b->layout.is_view;
}

static enum kernmint_status check_bound(struct kernmint_kernel *kernel, struct kernmint_error *error) {
    const struct km_buffer *buffers = kernel->manifest.buffers;
    for (size_t i = 0; i < kernel->manifest.buffer_count; i++) {
        if (check_memory(kernel, &buffers[i], kernel->bound[i], &kernel->extents[i], error))
            return KERNMINT_BAD_ARGUMENT;
        for (size_t j = 0; j < i; j++)
            if (clash(kernel, i, j))
                return reject(error, "%s overlaps %s; to work in place, generate the kernel with `inplace`",
                              buffers[i].name, buffers[j].name);
    }
    return KERNMINT_OK;
}

enum kernmint_status kernmint_enqueue(struct kernmint_kernel *kernel, cl_command_queue queue,
                                      const struct kernmint_binding *bindings, size_t binding_count, cl_uint wait_count,
                                      const cl_event *wait_list, cl_event *done, struct kernmint_error *error) {
    if (!kernel || !queue)
        return reject(error, "the kernel or the queue is NULL");
    memset(kernel->bound, 0, kernel->manifest.buffer_count * sizeof(cl_mem));
    for (size_t i = 0; i < binding_count; i++)
        if (bind(kernel, &bindings[i], error))
            return KERNMINT_BAD_ARGUMENT;
    if (check_bound(kernel, error))
        return KERNMINT_BAD_ARGUMENT;
    struct km_error why;
    const cl_int status =
        kernmint_launcher_enqueue(&kernel->program.launcher, queue, kernel->bound, wait_count, wait_list, done);
    return km_cl_ok(status, "cannot launch", &why) ? KERNMINT_OK : km_report(error, KERNMINT_FAILED, "%s", why.message);
}
