// A kernel that is loaded at run time, through libkernmint. The code does not depend on the kernel's layouts.
#include <kernmint.h>
#include <stdio.h>

#include "application.h"

static struct kernmint_binding allocate(const struct opencl *cl, const struct kernmint_kernel *kernel,
                                        const char *name) {
    const size_t bytes = kernmint_buffer_named(kernel, name)->bytes;
    return (struct kernmint_binding){name, clCreateBuffer(cl->context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr)};
}

// Copies between a row-major array and the buffer. `way` is CL_MAP_WRITE or CL_MAP_READ.
static void copy(const struct opencl *cl, const struct kernmint_kernel *kernel, struct kernmint_binding buffer,
                 cl_map_flags way, float *array) {
    const size_t bytes = kernmint_buffer_named(kernel, buffer.name)->bytes;
    void *mapped = clEnqueueMapBuffer(cl->queue, buffer.memory, CL_TRUE, way, 0, bytes, 0, nullptr, nullptr, nullptr);
    if (!mapped)
        return;
    if (way == CL_MAP_WRITE)
        kernmint_pack(kernel, buffer.name, array, mapped, nullptr);
    else
        kernmint_unpack(kernel, buffer.name, mapped, array, nullptr);
    clEnqueueUnmapMemObject(cl->queue, buffer.memory, mapped, 0, nullptr, nullptr);
}

int with_library(const struct opencl *cl, const char *manifest) {
    struct kernmint_error error;
    struct kernmint_kernel *kernel = kernmint_load(manifest, cl->context, cl->device, &error);
    if (!kernel) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    float src[2 * 3 * 4 * 4], diff_dst[2 * 5 * 4 * 4], diff_weights[5 * 3] = {};
    for (size_t i = 0; i < sizeof src / sizeof *src; i++)
        src[i] = (float)i;
    for (size_t i = 0; i < sizeof diff_dst / sizeof *diff_dst; i++)
        diff_dst[i] = 1;

    const struct kernmint_binding buffers[] = {allocate(cl, kernel, "src"), allocate(cl, kernel, "diff_dst"),
                                               allocate(cl, kernel, "diff_weights")};
    copy(cl, kernel, buffers[0], CL_MAP_WRITE, src);
    copy(cl, kernel, buffers[1], CL_MAP_WRITE, diff_dst);
    const int failed = kernmint_enqueue(kernel, cl->queue, buffers, 3, 0, nullptr, nullptr, &error);
    copy(cl, kernel, buffers[2], CL_MAP_READ, diff_weights);

    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        printf("gradient: the first filter is %g %g %g\n", diff_weights[0], diff_weights[1], diff_weights[2]);
    clFinish(cl->queue);
    for (int i = 0; i < 3; i++)
        clReleaseMemObject(buffers[i].memory);
    kernmint_free(kernel);
    return failed;
}
