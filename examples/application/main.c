#include <stdio.h>

#include "application.h"

int main() {
    struct opencl cl;
    cl_platform_id platform = nullptr;
    if (clGetPlatformIDs(1, &platform, nullptr) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &cl.device, nullptr)) {
        fputs("There is no OpenCL device.\n", stderr);
        return 1;
    }
    cl.context = clCreateContext(nullptr, 1, &cl.device, nullptr, nullptr, nullptr);
    cl.queue = clCreateCommandQueue(cl.context, cl.device, 0, nullptr);
    const int failed = with_launcher(&cl) || with_library(&cl, KERNELS "/gradient.portable.json");
    clReleaseCommandQueue(cl.queue);
    clReleaseContext(cl.context);
    return failed;
}
