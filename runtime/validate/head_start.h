// Keeps a device busy while the host queues commands. A GPU that has caught up with the host waits for each launch
// after it has read its clock, and would charge a short kernel for that.
#ifndef KERNMINT_VALIDATE_HEAD_START_H
#define KERNMINT_VALIDATE_HEAD_START_H

#include "runtime/validate/storage.h"

struct km_head_start {
    cl_program program;
    cl_kernel kernel;
    cl_mem result;
};

// Call km_head_start_free() whatever the result.
bool km_head_start_create(const struct km_queue *queue, struct km_head_start *start, struct km_error *error);
void km_head_start_free(struct km_head_start *start);

// Enqueues work that lasts about as long as queueing so many commands.
bool km_head_start_take(const struct km_head_start *start, const struct km_queue *queue, size_t commands,
                        struct km_error *error);

#endif
