#include <stdlib.h>

#include "cli/command.h"
#include "cli/report.h"
#include "runtime/pool.h"

static void print_device(const struct km_device *device, bool is_default, bool as_json) {
    static const char *const kinds[] = {"GPU", "CPU", "accelerator", "simulator"};
    const char *target = km_device_best_target(device);
    if (as_json) {
        print_json_line(json_pack("{s:s, s:s, s:s, s:s, s:s, s:b, s:i, s:I, s:I, s:i, s:s}", "name", device->name,
                                  "platform", device->platform, "driver", device->driver, "kind", kinds[device->kind],
                                  "target", target, "default", is_default, "compute_units", (int)device->compute_units,
                                  "global_bytes", (json_int_t)device->global_bytes, "buffer_bytes",
                                  (json_int_t)device->buffer_bytes, "compute_capability",
                                  (int)device->compute_capability, "extensions", device->extensions));
        return;
    }
    printf("%s%s\n    %s, driver %s\n    %s, %u compute units, %.1f GiB; best target: %s\n", device->name,
           is_default ? " (default)" : "", device->platform, device->driver, kinds[device->kind], device->compute_units,
           (double)device->global_bytes / (1 << 30), target);
}

static enum status run(const struct options *options) {
    struct km_devices *devices = must(calloc(1, sizeof *devices));
    struct km_error error;
    struct km_pool *pool = km_pool_open(1, nullptr, devices, &error);
    const struct km_device *best = km_device_choose(devices, nullptr, nullptr, false);
    const enum status status = !pool  ? complain(STATUS_UNAVAILABLE, "kernmint: %s", error.message)
                               : best ? STATUS_OK
                                      : complain_of_no_device(nullptr, devices);
    km_pool_close(pool);
    for (size_t i = 0; i < devices->count; i++)
        print_device(&devices->items[i], &devices->items[i] == best, options->json);
    free(devices);
    return status;
}

const struct command devices_command = {"devices", "List the OpenCL devices, and the best target for each.",
                                        "kernmint devices", 0, run};
