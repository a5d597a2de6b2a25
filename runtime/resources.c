#include "runtime/resources.h"

#include <CL/cl_ext.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/core/program.h"

// Sets `number` to the one that ends where `unit` first stands after `start`, if that is before `end`.
static void read_before(const char *unit, const char *start, const char *end, int64_t *number) {
    const char *found = start ? strstr(start, unit) : nullptr, *digits = found;
    while (found && digits > start && isdigit((unsigned char)digits[-1]))
        digits--;
    if (digits != found && (!end || found < end))
        *number = strtoll(digits, nullptr, 10);
}

// What follows the first `lead` that has exactly this name after it.
static const char *after(const char *log, const char *lead, const char *name) {
    for (const char *at = log; (at = strstr(at, lead));) {
        at += strlen(lead);
        if (strncmp(at, name, strlen(name)) == 0 && strchr("'\r\n", at[strlen(name)]))
            return at + strlen(name);
    }
    return nullptr;
}

// Functions that were not inlined have properties too, but only an entry function has registers.
void km_read_ptxas_log(const char *log, const char *kernel, struct km_resources *resources) {
    static const char entry[] = "entry function '";
    const char *start = after(log, entry, kernel), *end = start ? strstr(start, entry) : nullptr;
    read_before(" registers", start, end, &resources->registers);
    read_before(" bytes spill stores", start ? after(start, "properties for ", kernel) : nullptr, end,
                &resources->spill_bytes);
}

static int64_t ask(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what) {
    cl_ulong value = 0;
    return clGetKernelWorkGroupInfo(kernel, device, what, sizeof value, &value, nullptr) ? KM_UNTOLD : (int64_t)value;
}

bool km_inspect(const struct km_queue *queue, const struct km_manifest *manifest, const char *source,
                struct km_resources *resources, struct km_error *error) {
    const struct km_device *device = queue->device;
    const bool tells_spills = device->kind == KM_GPU && strstr(device->extensions, "cl_intel_required_subgroup_size");
    char *options = nullptr;
    if (asprintf(&options, "%s%s", manifest->options, device->compute_capability ? " -cl-nv-verbose" : "") < 0)
        return km_out_of_memory(error);
    struct km_manifest verbose = *manifest;
    struct km_program program;
    verbose.options = options;
    const bool ok = km_program_build(&verbose, source, queue->context, device->id, &program, error);
    char log[1 << 16] = "";
    if (ok && device->compute_capability && manifest->launch_count)
        clGetProgramBuildInfo(program.launcher.program, device->id, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, nullptr);
    for (size_t i = 0; ok && i < manifest->launch_count && i < KM_MOST_INSPECTED; i++) {
        cl_kernel kernel = program.launcher.kernels[i];
        resources[i] = (struct km_resources){
            .registers = KM_UNTOLD,
            .spill_bytes = tells_spills ? ask(kernel, device->id, CL_KERNEL_SPILL_MEM_SIZE_INTEL) : KM_UNTOLD,
            .private_bytes = ask(kernel, device->id, CL_KERNEL_PRIVATE_MEM_SIZE),
            .local_bytes = ask(kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE)};
        km_read_ptxas_log(log, manifest->launches[i].kernel, &resources[i]);
    }
    km_program_free(&program);
    free(options);
    return ok;
}
