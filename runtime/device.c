#include "runtime/device.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WARP_LANES = 32, FIRST_CAPABILITY = 80 };

#define lacks(why, ...) km_fail(why, KM_UNAVAILABLE, __VA_ARGS__)

static bool has_word(const char *list, const char *word) {
    const size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' ' || at[length] == '\n'))
            return true;
    return false;
}

static bool host_has(const char *feature) {
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return false;
    char line[8192];
    bool at_flags = false;
    while (!at_flags && fgets(line, sizeof line, file))
        at_flags = strncmp(line, "flags", 5) == 0;
    fclose(file);
    return at_flags && has_word(line, feature);
}

static bool is_pocl_cpu(const struct km_device *device) {
    return device->kind == KM_CPU && strstr(device->platform, "Portable Computing Language");
}

// NVIDIA's driver reports 48 KB, but a static array can take all that the architecture gives one work-group.
static cl_ulong nvidia_local_bytes(cl_uint capability) {
    const bool is_large = capability == 90 || capability / 10 == 10;
    return 1024UL * (is_large ? 227 : capability == 80 || capability == 87 ? 163 : 99);
}

// A query that the driver does not know leaves its zero.
#define QUERY(name, field) clGetDeviceInfo(id, name, sizeof(field), &(field), nullptr)

void km_device_describe(cl_device_id id, struct km_device *device) {
    memset(device, 0, sizeof *device);
    device->id = id;
    cl_device_type type = 0;
    cl_uint alignment_bits = 0, major = 0, minor = 0;
    cl_platform_id platform = nullptr;
    clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, nullptr);
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof device->platform, device->platform, nullptr);
    QUERY(CL_DEVICE_NAME, device->name);
    QUERY(CL_DRIVER_VERSION, device->driver);
    QUERY(CL_DEVICE_EXTENSIONS, device->extensions);
    QUERY(CL_DEVICE_TYPE, type);
    QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, device->compute_units);
    QUERY(CL_DEVICE_MEM_BASE_ADDR_ALIGN, alignment_bits);
    QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, device->work_group_items);
    QUERY(CL_DEVICE_LOCAL_MEM_SIZE, device->local_bytes);
    QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->buffer_bytes);
    QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, device->global_bytes);
    if (has_word(device->extensions, "cl_intel_required_subgroup_size"))
        QUERY(CL_DEVICE_SUB_GROUP_SIZES_INTEL, device->sub_group_sizes);
    if (has_word(device->extensions, "cl_nv_device_attribute_query")) {
        QUERY(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, major);
        QUERY(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, minor);
    }
    device->alignment = alignment_bits / 8 > 128 ? alignment_bits / 8 : 128;
    device->compute_capability = 10 * major + minor;
    device->kind = strstr(device->platform, "Oclgrind") ? KM_SIMULATOR
                   : type & CL_DEVICE_TYPE_GPU          ? KM_GPU
                   : type & CL_DEVICE_TYPE_CPU          ? KM_CPU
                                                        : KM_ACCELERATOR;
}

void km_devices_list(struct km_devices *devices) {
    cl_platform_id platforms[KM_MAX_DEVICES];
    cl_uint platform_count = 0;
    devices->count = 0;
    if (clGetPlatformIDs(KM_MAX_DEVICES, platforms, &platform_count))
        return;
    for (cl_uint p = 0; p < platform_count && p < KM_MAX_DEVICES; p++) {
        cl_device_id ids[KM_MAX_DEVICES];
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, KM_MAX_DEVICES, ids, &count))
            continue;
        for (cl_uint i = 0; i < count && devices->count < KM_MAX_DEVICES; i++)
            km_device_describe(ids[i], &devices->items[devices->count++]);
    }
}

static bool has_sub_groups_of(const struct km_device *device, json_int_t lanes) {
    for (size_t i = 0; i < sizeof device->sub_group_sizes / sizeof *device->sub_group_sizes; i++)
        if ((json_int_t)device->sub_group_sizes[i] == lanes)
            return true;
    return false;
}

bool km_is_nvidia_target(const char *target) {
    return strncmp(target, "nvidia", strlen("nvidia")) == 0;
}

static bool runs_target(const struct km_device *device, const char *target, bool emulate, struct km_error *why) {
    const bool has_lanes = has_word(device->extensions, "cl_intel_subgroups");
    if (strcmp(target, "intel") == 0 && !has_lanes)
        return lacks(why, "needs cl_intel_subgroups");
    if (!km_is_nvidia_target(target))
        return true;
    if (emulate)
        return (has_lanes && has_sub_groups_of(device, WARP_LANES)) ||
               lacks(why, "emulation needs cl_intel_subgroups with %d lanes", WARP_LANES);
    return device->compute_capability >= FIRST_CAPABILITY ||
           lacks(why, "needs an NVIDIA GPU of compute capability 8.0 or later (or --emulate)");
}

static int merit(const struct km_device *device, const char *target, bool emulate) {
    struct km_error why;
    const bool wants_cpu = target && strncmp(target, "cpu", 3) == 0;
    const bool can_run = !target || runs_target(device, target, emulate, &why);
    const bool is_preferred_kind = device->kind == (wants_cpu ? KM_CPU : KM_GPU);
    const bool is_preferred_driver = is_pocl_cpu(device) || device->compute_capability;
    return 8 * can_run + 4 * is_preferred_kind + 2 * (device->kind != KM_SIMULATOR) + is_preferred_driver;
}

const struct km_device *km_device_choose(const struct km_devices *devices, const char *text, const char *target,
                                         bool emulate) {
    const struct km_device *best = nullptr;
    int best_merit = -1;
    for (const struct km_device *device = devices->items; device < devices->items + devices->count; device++) {
        const bool names_platform =
            text && (strcasestr(device->platform, text) || (strcasecmp(text, "pocl") == 0 && is_pocl_cpu(device)));
        // A platform's name counts first: PoCL's device is called Intel too, on Intel's processors.
        const int own_merit = 16 * names_platform + merit(device, target, emulate);
        if ((!text || names_platform || strcasestr(device->name, text)) && own_merit > best_merit) {
            best = device;
            best_merit = own_merit;
        }
    }
    return best;
}

const char *km_device_best_target(const struct km_device *device) {
    if (is_pocl_cpu(device) && host_has("avx512_vnni"))
        return "cpu-vnni";
    if (is_pocl_cpu(device) && host_has("avx2") && !host_has("avx512f"))
        return "cpu-avx2";
    if (device->kind == KM_CPU)
        return "cpu";
    if (device->compute_capability >= FIRST_CAPABILITY)
        return "nvidia";
    return has_word(device->extensions, "cl_intel_subgroups") ? "intel" : "portable";
}

static bool has_features(const struct km_device *device, const struct km_needs *needs, bool emulated,
                         struct km_error *why) {
    for (size_t i = 0; i < json_array_size(needs->extensions); i++) {
        const char *name = json_string_value(json_array_get(needs->extensions, i));
        if (!has_word(device->extensions, name) && (!emulated || strcmp(name, "cl_khr_fp64") == 0))
            return lacks(why, "needs %s", name);
    }
    if (emulated)
        return true;
    for (size_t i = 0; i < json_array_size(needs->cpu_features); i++) {
        const char *name = json_string_value(json_array_get(needs->cpu_features, i));
        if (!is_pocl_cpu(device) || !host_has(name)) // other runtimes refuse inline assembly
            return lacks(why, "needs PoCL on a processor with %s", name);
    }
    if (needs->sub_group_size && !has_sub_groups_of(device, needs->sub_group_size))
        return lacks(why, "needs sub-groups of %lld lanes", needs->sub_group_size);
    if (needs->newest_compute_capability && device->compute_capability > needs->newest_compute_capability)
        return lacks(why, "needs compute capability %.1f at most", (double)needs->newest_compute_capability / 10);
    return device->compute_capability >= needs->compute_capability ||
           lacks(why, "needs compute capability %.1f", (double)needs->compute_capability / 10);
}

static bool has_room(const struct km_device *device, const struct km_manifest *manifest, struct km_error *why) {
    const bool is_native = device->compute_capability >= FIRST_CAPABILITY;
    const cl_ulong local_bytes = is_native ? nvidia_local_bytes(device->compute_capability) : device->local_bytes;
    if (manifest->needs.local_bytes > (json_int_t)local_bytes)
        return lacks(why, "needs %lld bytes of local memory, but has %llu", manifest->needs.local_bytes,
                     (unsigned long long)local_bytes);
    double total = 0;
    for (size_t i = 0; i < manifest->buffer_count; i++) {
        const struct km_buffer *buffer = &manifest->buffers[i];
        if (buffer->bytes > device->buffer_bytes)
            return lacks(why, "needs a buffer of %zu bytes for %s, but the limit is %llu", buffer->bytes, buffer->name,
                         (unsigned long long)device->buffer_bytes);
        total += (double)buffer->bytes;
    }
    // Oclgrind reports the limit of one buffer as its memory.
    if (total > (double)device->global_bytes && device->kind != KM_SIMULATOR)
        return lacks(why, "needs %.0f bytes of memory, but has %llu", total, (unsigned long long)device->global_bytes);
    for (size_t i = 0; i < manifest->launch_count; i++) {
        const size_t *local = manifest->launches[i].local;
        const double items = (double)local[0] * (double)local[1] * (double)local[2];
        if (items > (double)device->work_group_items)
            return lacks(why, "needs work-groups of %.0f items, but the limit is %zu", items, device->work_group_items);
    }
    return true;
}

bool km_device_meets(const struct km_device *device, const struct km_manifest *manifest, bool emulate,
                     struct km_error *why) {
    if (runs_target(device, manifest->target, emulate, why) && has_features(device, &manifest->needs, emulate, why) &&
        has_room(device, manifest, why))
        return true;
    km_append(why, " (device: %s)", device->name);
    return false;
}
