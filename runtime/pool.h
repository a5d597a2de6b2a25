// Worker processes that run jobs, and may crash or hang doing so. The process that owns a pool must load no OpenCL
// driver and start no OpenMP team, since neither survives a fork.
#ifndef KERNMINT_RUNTIME_POOL_H
#define KERNMINT_RUNTIME_POOL_H

#include "runtime/job.h"

struct km_pool;

// Starts the first worker, which lists the devices. Returns nullptr on failure.
struct km_pool *km_pool_open(size_t workers, km_reference_opener *open_reference, struct km_devices *devices,
                             struct km_error *error);
void km_pool_close(struct km_pool *pool);

size_t km_pool_busy(const struct km_pool *pool);

// Keeps timings from starting until km_pool_allow_timings(), so that the caller can use the cores. False if one is
// under way: waiting for that here would stop the deadlines.
bool km_pool_defer_timings(const struct km_pool *pool);
void km_pool_allow_timings(const struct km_pool *pool);

// Needs fewer busy workers than the pool has. `timeout` is for each build, run or check of the job. `outcome` must
// stay where it is until km_pool_wait() returns it.
bool km_pool_submit(struct km_pool *pool, const struct km_job *job, double timeout, struct km_outcome *outcome);

// The same for one idle worker, from 0, which may still hold the inputs of its last job.
bool km_pool_submit_to(struct km_pool *pool, size_t index, const struct km_job *job, double timeout,
                       struct km_outcome *outcome);

// Returns the outcome of the next job to end, however it ends, or nullptr when omp_get_wtime() reaches `until`.
struct km_outcome *km_pool_wait(struct km_pool *pool, double until);

#endif
