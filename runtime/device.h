// What devices there are, which suits a target, and what a kernel needs of one.
#ifndef KERNMINT_RUNTIME_DEVICE_H
#define KERNMINT_RUNTIME_DEVICE_H

#include <CL/cl.h>

#include "runtime/core/manifest.h"

enum km_device_kind { KM_GPU, KM_CPU, KM_ACCELERATOR, KM_SIMULATOR };

// Plain data, so that a worker can send it to a process that never loads a driver.
struct km_device {
    cl_device_id id; // valid only in the process that listed it
    char platform[256], name[256], driver[256];
    char extensions[8192];
    enum km_device_kind kind;
    cl_uint compute_units;
    cl_uint alignment;          // of sub-buffers, in bytes
    cl_uint compute_capability; // 90 for sm_90; 0 unless NVIDIA's
    size_t sub_group_sizes[16]; // those that a kernel can ask for, then zeros
    size_t work_group_items;
    cl_ulong local_bytes, buffer_bytes, global_bytes;
};

enum { KM_MAX_DEVICES = 32 };

struct km_devices {
    size_t count;
    struct km_device items[KM_MAX_DEVICES];
};

void km_device_describe(cl_device_id id, struct km_device *device);

// Loads the drivers, after which the process must not fork.
void km_devices_list(struct km_devices *devices);

// The best device for `target` (nullptr: for any) among those with `text` (nullptr: all) in their own or their
// platform's name, in any letter case. It need not be able to run the target. nullptr if none matches.
const struct km_device *km_device_choose(const struct km_devices *devices, const char *text, const char *target,
                                         bool emulate);

const char *km_device_best_target(const struct km_device *device);

bool km_is_nvidia_target(const char *target);

// True if the device can run the kernel; otherwise `why` says what it lacks. `emulate` is for `nvidia` kernels whose
// PTX has been replaced.
bool km_device_meets(const struct km_device *device, const struct km_manifest *manifest, bool emulate,
                     struct km_error *why);

#endif
