#include "runtime/core/program.h"

#include <stdio.h>
#include <stdlib.h>

static bool report_log(cl_program program, cl_device_id device, struct km_error *error) {
    size_t size = 0;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    char *log = calloc(size + 1, 1);
    if (!log)
        return km_out_of_memory(error);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, nullptr);
    km_set_error(error, KM_BUILD_FAILED, "%s", log);
    free(log);
    return false;
}

static bool about_launch(const struct kernmint_launch *launch, struct km_error *error) {
    km_append(error, " (%s)", launch->kernel);
    return false;
}

static bool build(const char *source, const char *options, cl_context context, cl_device_id device,
                  struct km_program *program, struct km_error *error) {
    const struct km_manifest *manifest = program->manifest;
    struct kernmint_launcher *launcher = &program->launcher;
    struct kernmint_slot *slots = calloc(manifest->buffer_count + 1, sizeof *slots);
    if (!slots)
        return km_out_of_memory(error);
    for (size_t i = 0; i < manifest->buffer_count; i++)
        slots[i] = (struct kernmint_slot){manifest->buffers[i].bytes, manifest->buffers[i].role == KM_SCRATCH};
    const struct kernmint_plan plan = {source, options,           manifest->buffer_count, manifest->launch_count,
                                       slots,  manifest->launches};
    const cl_int status = kernmint_launcher_build(launcher, &plan, context, device);
    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY) // the latter from NVIDIA's assembler
        return report_log(launcher->program, device, error);
    if (status != CL_INVALID_KERNEL_NAME)
        return km_cl_ok(status, "cannot build the program", error);
    size_t created = 0;
    while (launcher->kernels[created])
        created++;
    km_cl_ok(status, "cannot create the kernel", error);
    return about_launch(&manifest->launches[created], error);
}

bool km_program_build(const struct km_manifest *manifest, const char *source, cl_context context, cl_device_id device,
                      struct km_program *program, struct km_error *error) {
    *program = (struct km_program){.manifest = manifest};
    char *options = nullptr;
    // Only a failed build's log is shown, but PoCL prints a count of any warnings to the application's standard error.
    if (asprintf(&options, "%s -w", manifest->options) < 0)
        return km_out_of_memory(error);
    const bool ok = build(source, options, context, device, program, error);
    program->launcher.plan.options = manifest->options;
    free(options);
    if (!ok)
        km_program_free(program);
    return ok;
}

void km_program_free(struct km_program *program) {
    free((void *)program->launcher.plan.buffers);
    kernmint_launcher_release(&program->launcher);
    program->manifest = nullptr;
}

bool km_program_enqueue(const struct km_program *program, cl_command_queue queue, const cl_mem *buffers,
                        cl_event *events, struct km_error *error) {
    for (size_t i = 0; i < program->manifest->launch_count; i++) {
        const cl_int status =
            kernmint_launcher_launch(&program->launcher, i, queue, buffers, 0, nullptr, events ? &events[i] : nullptr);
        if (!km_cl_ok(status, "cannot launch", error))
            return about_launch(&program->manifest->launches[i], error);
    }
    return true;
}
