#include "runtime/validate/head_start.h"

// Each turn waits for the last, some five cycles, so a command gets about 12 microseconds.
enum { TURNS_PER_COMMAND = 4000 };

static const char *SOURCE = "kernel void idle(global uint *result, uint turns) {\n"
                            "    uint x = turns;\n"
                            "    for (uint turn = 0; turn < turns; turn++) x = x * x + turn;\n"
                            "    *result = x;\n"
                            "}\n";

cl_int km_head_start_prepare(struct km_queue *queue) {
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(queue->context, 1, &SOURCE, nullptr, &status);
    if (status)
        return status;
    status = clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
    if (!status && !queue->idle_result)
        queue->idle_result = clCreateBuffer(queue->context, CL_MEM_WRITE_ONLY, sizeof(cl_uint), nullptr, &status);
    if (!status)
        queue->idle = clCreateKernel(program, "idle", &status);
    clReleaseProgram(program); // the kernel keeps it
    return status;
}

bool km_head_start_take(const struct km_queue *queue, size_t commands, struct km_error *error) {
    const cl_uint turns = (cl_uint)commands * TURNS_PER_COMMAND;
    const size_t one = 1;
    cl_int status = clSetKernelArg(queue->idle, 0, sizeof(cl_mem), (const void *)&queue->idle_result);
    if (!status)
        status = clSetKernelArg(queue->idle, 1, sizeof turns, &turns);
    if (!status)
        status = clEnqueueNDRangeKernel(queue->commands, queue->idle, 1, nullptr, &one, nullptr, 0, nullptr, nullptr);
    if (!status)
        status = clFlush(queue->commands);
    return km_cl_ok(status, "cannot prepare the device for timing", error);
}
