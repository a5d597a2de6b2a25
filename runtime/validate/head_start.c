#include "runtime/validate/head_start.h"

// Each turn waits for the last, some five cycles, so a command gets about 12 microseconds.
enum { TURNS_PER_COMMAND = 4000 };

static const char *SOURCE = "kernel void idle(global uint *result, uint turns) {\n"
                            "    uint x = turns;\n"
                            "    for (uint turn = 0; turn < turns; turn++) x = x * x + turn;\n"
                            "    *result = x;\n"
                            "}\n";

bool km_head_start_create(const struct km_queue *queue, struct km_head_start *start, struct km_error *error) {
    cl_int status = CL_SUCCESS;
    *start = (struct km_head_start){.program = clCreateProgramWithSource(queue->context, 1, &SOURCE, NULL, &status)};
    if (!status)
        status = clBuildProgram(start->program, 0, NULL, "", NULL, NULL);
    if (!status)
        start->kernel = clCreateKernel(start->program, "idle", &status);
    if (!status)
        start->result = clCreateBuffer(queue->context, CL_MEM_WRITE_ONLY, sizeof(cl_uint), NULL, &status);
    if (!status)
        status = clSetKernelArg(start->kernel, 0, sizeof(cl_mem), (const void *)&start->result);
    return km_cl_ok(status, "cannot prepare the device for timing", error);
}

void km_head_start_free(struct km_head_start *start) {
    if (start->result)
        clReleaseMemObject(start->result);
    if (start->kernel)
        clReleaseKernel(start->kernel);
    if (start->program)
        clReleaseProgram(start->program);
}

bool km_head_start_take(const struct km_head_start *start, const struct km_queue *queue, size_t commands,
                        struct km_error *error) {
    const cl_uint turns = (cl_uint)commands * TURNS_PER_COMMAND;
    const size_t one = 1;
    cl_int status = clSetKernelArg(start->kernel, 1, sizeof turns, &turns);
    if (!status)
        status = clEnqueueNDRangeKernel(queue->commands, start->kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
    if (!status)
        status = clFlush(queue->commands);
    return km_cl_ok(status, "cannot prepare the device for timing", error);
}
