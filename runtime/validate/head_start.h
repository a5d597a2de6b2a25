// Keeps a device busy while the host queues commands. A GPU that has caught up with the host waits for each launch
// after it has read its clock, and would charge a short kernel for that.
#ifndef KERNMINT_VALIDATE_HEAD_START_H
#define KERNMINT_VALIDATE_HEAD_START_H

#include "runtime/validate/storage.h"

// Gives the queue its `idle` kernel.
cl_int km_head_start_prepare(struct km_queue *queue);

// Enqueues work that lasts about as long as queueing so many commands.
bool km_head_start_take(const struct km_queue *queue, size_t commands, struct km_error *error);

#endif
