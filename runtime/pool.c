#include "runtime/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <omp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/worker.h"

static constexpr double START_SECONDS = 120.0;

struct worker {
    pid_t pid; // 0: not started
    int socket;
    struct km_outcome *outcome; // nullptr: idle
    int phase;                  // a km_phase, or KM_HAS_DEVICES while it starts
    double timeout, deadline;
};

struct km_pool {
    struct km_worker_setup setup;
    struct km_devices devices; // as the latest worker saw them
    size_t size;
    struct worker *workers;
    struct pollfd *polls;
};

static bool start(struct km_pool *pool, struct worker *worker, struct km_error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return km_fail(error, KM_UNAVAILABLE, "cannot start a worker: %s", strerror(errno));
    fflush(nullptr);
    const pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        km_worker_serve(ends[1], &pool->setup);
    }
    if (pid < 0) {
        km_set_error(error, KM_UNAVAILABLE, "cannot start a worker: %s", strerror(errno));
        close(ends[0]);
    } else {
        *worker =
            (struct worker){pid, ends[0], nullptr, KM_HAS_DEVICES, START_SECONDS, omp_get_wtime() + START_SECONDS};
    }
    close(ends[1]);
    return pid > 0;
}

// Returns its wait status.
static int stop(struct worker *worker) {
    int status = 0;
    kill(worker->pid, SIGKILL);
    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(worker->socket);
    worker->pid = 0;
    return status;
}

static void report_loss(struct worker *worker, bool timed_out, struct km_error *error) {
    static const char *const phases[] = {"building", "checking results", "running", "being timed"};
    const int status = stop(worker), signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    const bool starting = worker->phase == KM_HAS_DEVICES;
    const char *phase = starting ? "loading the OpenCL drivers" : phases[worker->phase];
    const enum km_cause cause = starting ? KM_UNAVAILABLE : KM_KERNEL_FAULT;
    if (timed_out)
        km_set_error(error, cause, "timed out after %.3g s while %s", starting ? START_SECONDS : worker->timeout,
                     phase);
    else if (signal == SIGKILL)
        km_set_error(error, KM_UNAVAILABLE, "killed while %s, probably for lack of memory", phase);
    else if (signal)
        km_set_error(error, cause, "crashed while %s: %s%s", phase, strsignal(signal),
                     signal == SIGSEGV && worker->phase == KM_RUNNING ? ", as from an access outside a buffer" : "");
    else
        km_set_error(error, cause, "crashed while %s: exit status %d", phase, WEXITSTATUS(status));
}

// Takes one message, and returns its word. A worker that has gone counts as KM_IS_DONE, with the loss in `outcome`.
static int listen_to(struct km_pool *pool, struct worker *worker, bool has_message, struct km_outcome *outcome) {
    int word = 0;
    if (!has_message || !km_receive(worker->socket, &word, sizeof word) || word < KM_IS_DONE || word > KM_TIMING ||
        (word == KM_HAS_DEVICES && !km_receive(worker->socket, &pool->devices, sizeof pool->devices)) ||
        (word == KM_DRAWS && !km_receive(worker->socket, &outcome->lost_inputs, sizeof outcome->lost_inputs)) ||
        (word == KM_IS_DONE && !km_receive(worker->socket, outcome, sizeof *outcome))) {
        report_loss(worker, !has_message, &outcome->error);
        if (outcome->has_lost_inputs)
            km_append_draw(&outcome->error, outcome->lost_inputs);
        return KM_IS_DONE;
    }
    outcome->has_lost_inputs |= word == KM_DRAWS; // until the worker's own outcome replaces this
    worker->phase = word >= 0 ? word : word == KM_HAS_DEVICES ? KM_BUILDING : worker->phase;
    worker->deadline = word == KM_WAITS ? INFINITY : omp_get_wtime() + worker->timeout;
    const enum km_cause cause = word == KM_IS_DONE ? outcome->error.cause : KM_NO_ERROR;
    if (cause == KM_KERNEL_FAULT || cause == KM_UNAVAILABLE) // its memory or its device may be damaged
        stop(worker);
    return word;
}

// Starts a worker, and waits until it has loaded the drivers.
static bool make_ready(struct km_pool *pool, struct worker *worker, struct km_outcome *outcome) {
    if (!start(pool, worker, &outcome->error))
        return false;
    struct pollfd reply = {worker->socket, POLLIN, 0};
    return listen_to(pool, worker, poll(&reply, 1, (int)(1e3 * START_SECONDS)) != 0, outcome) == KM_HAS_DEVICES;
}

struct km_pool *km_pool_open(size_t workers, km_reference_opener *open_reference, struct km_devices *devices,
                             struct km_error *error) {
    struct km_pool *pool = calloc(1, sizeof *pool);
    if (!pool) {
        km_set_error(error, KM_UNAVAILABLE, "out of memory");
        return nullptr;
    }
    struct km_outcome outcome = {.error = {KM_UNAVAILABLE, "out of memory or of file descriptors"}};
    const int threads = (int)km_ceil_div(omp_get_max_threads(), (int64_t)workers);
    pool->setup = (struct km_worker_setup){open_reference, threads, memfd_create("kernmint", MFD_CLOEXEC)};
    pool->workers = calloc(workers, sizeof *pool->workers);
    pool->polls = calloc(workers, sizeof *pool->polls);
    pool->size = pool->workers ? workers : 0;
    if (pool->setup.lock >= 0 && pool->workers && pool->polls && make_ready(pool, pool->workers, &outcome)) {
        *devices = pool->devices;
        return pool;
    }
    *error = outcome.error;
    km_pool_close(pool);
    return nullptr;
}

void km_pool_close(struct km_pool *pool) {
    if (!pool)
        return;
    for (size_t i = 0; i < pool->size; i++) // all at once, since a GPU's driver is slow to let go
        if (pool->workers[i].pid)
            kill(pool->workers[i].pid, SIGKILL);
    for (size_t i = 0; i < pool->size; i++)
        if (pool->workers[i].pid)
            stop(&pool->workers[i]);
    if (pool->setup.lock >= 0)
        close(pool->setup.lock);
    free(pool->polls);
    free(pool->workers);
    free(pool);
}

size_t km_pool_busy(const struct km_pool *pool) {
    size_t count = 0;
    for (size_t i = 0; i < pool->size; i++)
        count += pool->workers[i].outcome != nullptr;
    return count;
}

bool km_pool_defer_timings(const struct km_pool *pool) {
    return fcntl(pool->setup.lock, F_SETLK, &(struct flock){.l_type = F_RDLCK}) == 0 || errno != EAGAIN;
}

void km_pool_allow_timings(const struct km_pool *pool) {
    fcntl(pool->setup.lock, F_SETLK, &(struct flock){.l_type = F_UNLCK});
}

bool km_pool_submit(struct km_pool *pool, const struct km_job *job, double timeout, struct km_outcome *outcome) {
    size_t idle = 0;
    while (pool->workers[idle].outcome)
        idle++;
    return km_pool_submit_to(pool, idle, job, timeout, outcome);
}

// Nothing waits for a new worker, so that many can load their drivers at once.
bool km_pool_submit_to(struct km_pool *pool, size_t index, const struct km_job *job, double timeout,
                       struct km_outcome *outcome) {
    struct worker *worker = &pool->workers[index];
    if (worker->pid)
        worker->deadline = omp_get_wtime() + timeout;
    else if (!start(pool, worker, &outcome->error))
        return false;
    *outcome = (struct km_outcome){};
    worker->outcome = outcome;
    worker->timeout = timeout;
    km_send_job(worker->socket, job); // if the worker has gone, km_pool_wait() finds out
    return true;
}

struct km_outcome *km_pool_wait(struct km_pool *pool, double until) {
    while (omp_get_wtime() < until) {
        double soonest = fmin(until, omp_get_wtime() + 60);
        for (size_t i = 0; i < pool->size; i++) {
            const struct worker *worker = &pool->workers[i];
            pool->polls[i] = (struct pollfd){worker->outcome ? worker->socket : -1, POLLIN, 0};
            soonest = worker->outcome ? fmin(soonest, worker->deadline) : soonest;
        }
        if (poll(pool->polls, pool->size, (int)ceil(1e3 * fmax(0, soonest - omp_get_wtime()))) < 0)
            continue;
        for (size_t i = 0; i < pool->size; i++) {
            struct worker *worker = &pool->workers[i];
            struct km_outcome *outcome = worker->outcome;
            const bool has_message = pool->polls[i].revents;
            if (outcome && (has_message || omp_get_wtime() >= worker->deadline) &&
                listen_to(pool, worker, has_message, outcome) == KM_IS_DONE) {
                worker->outcome = nullptr;
                return outcome;
            }
        }
    }
    return nullptr;
}
