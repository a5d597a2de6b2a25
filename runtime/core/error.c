#include "runtime/core/error.h"

#include <CL/cl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void km_set_error(struct km_error *error, enum km_cause cause, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->cause = cause;
}

void km_append(struct km_error *error, const char *format, ...) {
    const size_t used = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
}

#define STATUS(name, cause) {name, cause, #name}

static const struct {
    cl_int status;
    enum km_cause cause;
    const char *name;
} statuses[] = {
    STATUS(CL_DEVICE_NOT_AVAILABLE, KM_UNAVAILABLE),
    STATUS(CL_COMPILER_NOT_AVAILABLE, KM_UNAVAILABLE),
    STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE, KM_UNAVAILABLE),
    STATUS(CL_OUT_OF_HOST_MEMORY, KM_UNAVAILABLE),
    STATUS(CL_INVALID_BUFFER_SIZE, KM_UNAVAILABLE),
    STATUS(CL_OUT_OF_RESOURCES, KM_KERNEL_FAULT), // what a GPU says to too many registers or a bad address
    STATUS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, KM_KERNEL_FAULT),
    STATUS(CL_INVALID_COMMAND_QUEUE, KM_KERNEL_FAULT),
    STATUS(CL_INVALID_CONTEXT, KM_KERNEL_FAULT),
    STATUS(CL_INVALID_DEVICE, KM_KERNEL_FAULT),
    STATUS(CL_INVALID_MEM_OBJECT, KM_KERNEL_FAULT),
    STATUS(CL_INVALID_EVENT_WAIT_LIST, KM_KERNEL_FAULT),
    STATUS(CL_INVALID_BUILD_OPTIONS, KM_KERNEL_FAULT),
    STATUS(CL_INVALID_KERNEL_NAME, KM_KERNEL_FAULT),
    STATUS(CL_INVALID_KERNEL_ARGS, KM_KERNEL_FAULT),
    STATUS(CL_INVALID_ARG_INDEX, KM_KERNEL_FAULT),
    STATUS(CL_INVALID_ARG_SIZE, KM_KERNEL_FAULT),
    STATUS(CL_INVALID_WORK_GROUP_SIZE, KM_KERNEL_FAULT),
    STATUS(CL_INVALID_WORK_ITEM_SIZE, KM_KERNEL_FAULT),
    STATUS(CL_INVALID_GLOBAL_WORK_SIZE, KM_KERNEL_FAULT),
};

bool km_cl_ok(int status, const char *action, struct km_error *error) {
    if (status == CL_SUCCESS)
        return true;
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        if (statuses[i].status == status)
            return km_fail(error, statuses[i].cause, "%s: %s", action, statuses[i].name);
    return km_fail(error, KM_KERNEL_FAULT, "%s: OpenCL error %d", action, status);
}
