#include "runtime/job.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/npy.h"
#include "runtime/validate/bytes.h"
#include "runtime/validate/head_start.h"

static bool open_queue(const struct km_device *device, bool times, struct km_queue *queue, struct km_error *error) {
    cl_int status = CL_SUCCESS;
    queue->device = device;
    if (!queue->context)
        queue->context = clCreateContext(nullptr, 1, &device->id, nullptr, nullptr, &status);
    if (!status && !queue->commands)
        queue->commands = clCreateCommandQueue(queue->context, device->id, CL_QUEUE_PROFILING_ENABLE, &status);
    if (!status && times && !queue->idle && device->kind == KM_GPU)
        status = km_head_start_prepare(queue);
    if (km_cl_ok(status, "cannot open the device", error))
        return true;
    error->cause = KM_UNAVAILABLE;
    return false;
}

// Oclgrind reports races and bad accesses on standard error alone. This puts that in a file, and fails if there is any.
static bool validate_simulated(struct km_rig *rig, const struct km_reference *reference, unsigned trials,
                               struct km_error *error) {
    FILE *log = tmpfile();
    if (!log)
        return km_fail(error, KM_UNAVAILABLE, "cannot make a temporary file for Oclgrind's findings");
    const int terminal = dup(STDERR_FILENO);
    if (terminal < 0) {
        fclose(log);
        return km_fail(error, KM_UNAVAILABLE, "cannot redirect Oclgrind's findings");
    }
    dup2(fileno(log), STDERR_FILENO);
    // Its own built-ins are wrong on extreme values: a saturating conversion of NaN does not give 0.
    const bool ok = km_validate(rig, reference, trials & ~(1U << KM_EXTREME), error);
    dup2(terminal, STDERR_FILENO);
    close(terminal);
    char findings[768] = "";
    const bool is_clean = pread(fileno(log), findings, sizeof findings - 1, 0) == 0;
    fclose(log);
    return is_clean ? ok : km_fail(error, KM_KERNEL_FAULT, "Oclgrind: %s", findings + strspn(findings, "\n"));
}

static void drop_kept(struct km_runner *runner) {
    if (!runner->kept_rig.manifest)
        return;
    km_rig_free(&runner->kept_rig);
    km_manifest_free(&runner->kept_manifest);
    runner->kept_rig.manifest = nullptr;
}

// Takes over the rig and its manifest.
static void keep_for_next(struct km_runner *runner, struct km_rig *rig, struct km_manifest *manifest) {
    km_program_free(&rig->program);
    runner->kept_rig = *rig;
    runner->kept_manifest = *manifest;
    runner->kept_rig.manifest = &runner->kept_manifest;
    *manifest = (struct km_manifest){};
}

static bool check(struct km_runner *runner, const struct km_job *job, struct km_rig *rig,
                  const struct km_reference *reference, struct km_outcome *outcome) {
    const bool is_screened = job->screening.is_wanted;
    const unsigned trials = job->time && !job->is_thorough ? 1U << KM_EXACT | 1U << KM_DENSE : ~0U;
    const bool has_inputs = is_screened && runner->kept_rig.manifest && km_rig_adopt(rig, &runner->kept_rig);
    drop_kept(runner);
    if (rig->queue->device->kind == KM_SIMULATOR)
        return validate_simulated(rig, reference, trials, &outcome->error);
    outcome->hash = job->screening.right_hash;
    return is_screened ? km_screen(rig, reference, has_inputs, &outcome->hash, &outcome->error)
                       : km_validate(rig, reference, trials, &outcome->error);
}

static void try_kernel(struct km_runner *runner, const struct km_job *job, struct km_manifest *manifest,
                       const struct km_reference *reference, struct km_outcome *outcome) {
    const struct km_effort effort = job->screening.is_wanted ? job->screening.effort : KM_FULL_EFFORT;
    struct km_error *error = &outcome->error, unsaved;
    struct km_rig rig;
    const bool ok = km_rig_create(&runner->queues[job->device], manifest, job->source, runner->observer, &rig, error) &&
                    check(runner, job, &rig, reference, outcome) &&
                    (!job->time || km_time(&rig, effort, &outcome->microseconds, error));
    if (!ok && *job->keep && error->cause == KM_KERNEL_FAULT) {
        mkdir(job->keep, 0777); // a failure shows when the first file is written
        if (!km_save_tensors(&rig, job->keep, &unsaved))
            km_append(error, "\n%s", unsaved.message);
    }
    if (ok && job->screening.is_wanted)
        keep_for_next(runner, &rig, manifest);
    else
        km_rig_free(&rig);
}

static const char *next_path(const char *path) {
    return path + strlen(path) + 1;
}

// The elements of an input that is a view may share places, which one value must then serve.
static bool load_input(struct km_storage *storage, const char *path, bool *is_rounded, struct km_error *error) {
    const struct km_tensor *input = &storage->input;
    const size_t bytes = input->shape.count * km_types[input->type].size;
    if (!km_npy_load(path, input, is_rounded, error))
        return false;
    if (!storage->buffer->layout.is_view)
        return true;
    const uint64_t hash = km_hash_bytes(input->data, bytes);
    km_storage_prepare(storage, 0);
    return km_hash_bytes(input->data, bytes) == hash ||
           km_fail(error, KM_BAD_INPUT, "%s: the strides of %s give one place to elements that differ in this file",
                   path, storage->buffer->name);
}

static void run_on_files(struct km_runner *runner, const struct km_job *job, const struct km_manifest *manifest,
                         struct km_outcome *outcome) {
    struct km_error *error = &outcome->error;
    struct km_rig rig;
    bool ok = km_rig_create(&runner->queues[job->device], manifest, job->source, runner->observer, &rig, error);
    const char *path = job->files;
    for (size_t i = 0; ok && i < manifest->buffer_count; i++, path = next_path(next_path(path))) {
        bool is_rounded = false;
        ok = !*path || load_input(&rig.storage[i], path, &is_rounded, error);
        outcome->rounded |= i < 64 ? (uint64_t)is_rounded << i : 0;
    }
    ok = ok && km_rig_run(&rig, KM_POISON, KM_SEND_INPUTS, error);
    path = job->files;
    for (size_t i = 0; ok && i < manifest->buffer_count; i++, path = next_path(next_path(path)))
        ok = !*next_path(path) || km_npy_save(next_path(path), &rig.storage[i].output, error);
    km_rig_free(&rig);
}

// NVIDIA's own option comes last. A device that emulates its kernels would refuse it.
static void drop_nvidia_option(struct km_manifest *manifest) {
    json_t *options = json_object_get(manifest->json, "options");
    const char *own = strstr(manifest->options, " -cl-nv-");
    if (own && !json_string_setn(options, manifest->options, (size_t)(own - manifest->options)))
        manifest->options = json_string_value(options);
}

void km_run_job(struct km_runner *runner, const struct km_job *job, struct km_outcome *outcome) {
    struct km_error *error = &outcome->error;
    struct km_manifest manifest;
    struct km_reference reference;
    memset(outcome, 0, sizeof *outcome);
    if (job->device >= runner->devices.count) {
        km_set_error(error, KM_UNAVAILABLE, "the device has gone");
        return;
    }
    runner->observer.enter(runner->observer.context, KM_RUNNING);
    if (!open_queue(&runner->devices.items[job->device], job->time, &runner->queues[job->device], error) ||
        !km_manifest_parse(job->manifest, strlen(job->manifest), &manifest, error))
        return;
    if (!runner->devices.items[job->device].compute_capability)
        drop_nvidia_option(&manifest);
    if (job->purpose == KM_TO_RUN) {
        run_on_files(runner, job, &manifest, outcome);
    } else if (job->purpose == KM_TO_INSPECT) {
        runner->observer.enter(runner->observer.context, KM_BUILDING);
        km_inspect(&runner->queues[job->device], &manifest, job->source, outcome->resources, error);
    } else if (runner->open_reference(&manifest, &reference, error)) {
        try_kernel(runner, job, &manifest, &reference, outcome);
        reference.close(reference.context);
    }
    km_manifest_free(&manifest);
}
