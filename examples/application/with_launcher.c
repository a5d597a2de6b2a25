// A kernel that is compiled in, through the header of `gen --embed c`.
#include <stdio.h>

#include "add_rows.portable.h"
#include "application.h"

int with_launcher(const struct opencl *cl) {
    float matrix[4][6] = {[3] = {10, 20, 30, 40, 50, 60}}, row[6] = {1, 2, 3, 4, 5, 6};
    cl_mem src0 = clCreateBuffer(cl->context, CL_MEM_COPY_HOST_PTR, sizeof matrix, matrix, nullptr);
    cl_mem src1 = clCreateBuffer(cl->context, CL_MEM_COPY_HOST_PTR, sizeof row, row, nullptr);
    cl_mem dst = clCreateBuffer(cl->context, CL_MEM_READ_WRITE, add_rows_portable_dst_bytes, nullptr, nullptr);

    struct add_rows_portable add;
    cl_int status = add_rows_portable_build(&add, cl->context, cl->device);
    if (!status)
        status = add_rows_portable_enqueue(&add, cl->queue, src0, src1, dst, 0, nullptr, nullptr);
    add_rows_portable_release(&add);

    if (!status)
        status = clEnqueueReadBuffer(cl->queue, dst, CL_TRUE, 0, sizeof matrix, matrix, 0, nullptr, nullptr);
    if (status)
        fprintf(stderr, "add_rows: OpenCL error %d\n", status);
    else
        printf("add_rows: the last element is %g\n", matrix[3][5]);
    clReleaseMemObject(src0);
    clReleaseMemObject(src1);
    clReleaseMemObject(dst);
    return status;
}
