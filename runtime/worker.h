// The worker's side of a pool: a process that runs jobs until its socket closes.
#ifndef KERNMINT_RUNTIME_WORKER_H
#define KERNMINT_RUNTIME_WORKER_H

#include "runtime/job.h"

// A worker sends KM_HAS_DEVICES and a km_devices once. For each job it sends any number of KM_WAITS, phases and
// KM_DRAWS with a km_draw, then KM_IS_DONE and a km_outcome. Each of these words is an int.
enum { KM_HAS_DEVICES = -1, KM_WAITS = -2, KM_DRAWS = -3, KM_IS_DONE = -4 };

struct km_worker_setup {
    km_reference_opener *open_reference;
    int threads;
    int lock; // a file whose lock keeps other workers off the device during a timing
};

[[noreturn]] void km_worker_serve(int socket, const struct km_worker_setup *setup);

// These return false if the other side has gone.
bool km_send_job(int socket, const struct km_job *job);
bool km_receive(int socket, void *bytes, size_t size);

#endif
