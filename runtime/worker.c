#include "runtime/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <omp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum { TEXTS = 4 };

struct job_header {
    struct km_job job;   // whose pointers mean nothing to the worker
    size_t sizes[TEXTS]; // of the manifest, source, folder and files that follow, zeros included
};

struct link {
    int socket, lock;
    short held;        // F_UNLCK, F_RDLCK or F_WRLCK
    bool shares_cores; // the job times a device that host work would slow down
    bool takes_turns;  // the device is slow to switch between processes, so each run has it alone
};

static bool send_all(int socket, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = send(socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        done += count < 0 ? 0 : count;
    }
    return true;
}

bool km_receive(int socket, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = recv(socket, (char *)bytes + done, size - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += count < 0 ? 0 : count;
    }
    return true;
}

bool km_send_job(int socket, const struct km_job *job) {
    const char *const texts[TEXTS] = {job->manifest, job->source, job->keep, job->files};
    struct job_header header = {.job = *job};
    for (int i = 0; i < TEXTS; i++)
        header.sizes[i] = i == TEXTS - 1 ? job->files_size : strlen(texts[i]) + 1;
    bool ok = send_all(socket, &header, sizeof header);
    for (int i = 0; ok && i < TEXTS; i++)
        ok = send_all(socket, texts[i], header.sizes[i]);
    return ok;
}

static void tell(const struct link *link, int word, const void *bytes, size_t size) {
    if (!send_all(link->socket, &word, sizeof word) || !send_all(link->socket, bytes, size))
        _exit(EXIT_FAILURE);
}

// The old lock goes first: two workers that each waited to raise theirs would wait for ever.
static void hold(struct link *link, short wanted) {
    if (wanted == link->held)
        return;
    fcntl(link->lock, F_SETLK, &(struct flock){.l_type = F_UNLCK});
    if (wanted != F_UNLCK && fcntl(link->lock, F_SETLK, &(struct flock){.l_type = wanted})) {
        tell(link, KM_WAITS, nullptr, 0);
        while (fcntl(link->lock, F_SETLKW, &(struct flock){.l_type = wanted}) && errno == EINTR)
            continue;
    }
    link->held = wanted;
}

static void enter(void *context, enum km_phase phase) {
    struct link *link = context;
    const bool disturbs = phase == KM_RUNNING || link->shares_cores;
    const bool is_alone = phase == KM_TIMING || (phase == KM_RUNNING && link->takes_turns);
    hold(link, (short)(is_alone ? F_WRLCK : disturbs ? F_RDLCK : F_UNLCK));
    tell(link, (int)phase, nullptr, 0);
}

static void tell_draw(void *link, struct km_draw draw) {
    tell(link, KM_DRAWS, &draw, sizeof draw);
}

[[noreturn]] void km_worker_serve(int socket, const struct km_worker_setup *setup) {
    static struct km_runner runner;
    static struct link link;
    link = (struct link){socket, setup->lock, F_UNLCK, false, false};
    runner.open_reference = setup->open_reference;
    runner.observer = (struct km_observer){enter, tell_draw, &link};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(STDERR_FILENO, STDOUT_FILENO); // what a driver or a kernel prints must not get into the report
    km_devices_list(&runner.devices);
    tell(&link, KM_HAS_DEVICES, &runner.devices, sizeof runner.devices);

    for (struct job_header header; km_receive(socket, &header, sizeof header);) {
        const size_t *sizes = header.sizes, total = sizes[0] + sizes[1] + sizes[2] + sizes[3];
        char *texts = malloc(total);
        if (!texts || !km_receive(socket, texts, total))
            _exit(EXIT_FAILURE);
        struct km_job job = header.job;
        job.manifest = texts;
        job.source = job.manifest + sizes[0];
        job.keep = job.source + sizes[1];
        job.files = job.keep + sizes[2];
        const bool is_gpu = runner.devices.items[job.device].kind == KM_GPU;
        link.shares_cores = job.time && !is_gpu;
        link.takes_turns = is_gpu;
        omp_set_num_threads(job.threads ? job.threads : setup->threads);
        struct km_outcome outcome;
        km_run_job(&runner, &job, &outcome);
        free(texts);
        hold(&link, F_UNLCK);
        tell(&link, KM_IS_DONE, &outcome, sizeof outcome);
    }
    _exit(EXIT_SUCCESS);
}
