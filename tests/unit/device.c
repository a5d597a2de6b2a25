#include "runtime/device.h"

#include "tests/unit/unit.h"

enum { POCL, INTEL_CPU, OCLGRIND, HOPPER, INTEL_GPU };

static struct km_devices devices = {
    .items = {
        {.platform = "Portable Computing Language", .name = "pthread", .kind = KM_CPU},
        {.platform = "Intel(R) OpenCL",
         .name = "Xeon",
         .kind = KM_CPU,
         .extensions = "cl_intel_subgroups",
         .sub_group_sizes = {8, 32}},
        {.platform = "Oclgrind", .name = "Simulator", .kind = KM_SIMULATOR, .extensions = "cl_intel_subgroups_short"},
        {.platform = "NVIDIA CUDA", .name = "H100", .kind = KM_GPU, .compute_capability = 90, .local_bytes = 48 << 10},
        {.platform = "Intel(R) Graphics", .name = "Iris", .kind = KM_GPU, .extensions = "a cl_intel_subgroups b"},
    }};

static long chosen(size_t last, const char *text, const char *target, bool emulate) {
    devices.count = last + 1;
    const struct km_device *device = km_device_choose(&devices, text, target, emulate);
    return device ? device - devices.items : -1;
}

TEST(best_device_for_each_target) {
    assert_int_equal(chosen(HOPPER, nullptr, nullptr, false), HOPPER);
    assert_int_equal(chosen(HOPPER, nullptr, "portable", false), HOPPER);
    assert_int_equal(chosen(OCLGRIND, nullptr, "portable", false), POCL);
    assert_int_equal(chosen(INTEL_GPU, nullptr, "cpu-vnni", false), POCL);
    assert_int_equal(chosen(HOPPER, nullptr, "intel", false), INTEL_CPU);
    assert_int_equal(chosen(INTEL_GPU, nullptr, "intel", false), INTEL_GPU);
    assert_int_equal(chosen(INTEL_GPU, nullptr, "nvidia", false), HOPPER);
    assert_int_equal(chosen(INTEL_GPU, nullptr, "nvidia", true), INTEL_CPU);
}

TEST(device_by_part_of_a_name) {
    assert_int_equal(chosen(INTEL_GPU, "intel", "cpu", false), INTEL_CPU);
    assert_int_equal(chosen(INTEL_GPU, "h100", "cpu", false), HOPPER);
    assert_int_equal(chosen(INTEL_GPU, "PoCL", nullptr, false), POCL);
    assert_int_equal(chosen(INTEL_GPU, "radeon", nullptr, false), -1);
}

TEST(best_target_for_each_device) {
    assert_string_equal(km_device_best_target(&devices.items[INTEL_CPU]), "cpu");
    assert_string_equal(km_device_best_target(&devices.items[OCLGRIND]), "portable");
    assert_string_equal(km_device_best_target(&devices.items[HOPPER]), "nvidia");
    assert_string_equal(km_device_best_target(&devices.items[INTEL_GPU]), "intel");
}

TEST(nvidia_local_memory_goes_by_compute_capability) {
    struct km_manifest manifest = {.target = "nvidia", .needs = {.compute_capability = 80, .local_bytes = 200 << 10}};
    struct km_device gpu = devices.items[HOPPER];
    struct km_error why;
    assert_true(km_device_meets(&gpu, &manifest, false, &why));
    gpu.compute_capability = 86;
    assert_false(km_device_meets(&gpu, &manifest, false, &why));
    assert_holds(why.message, "local memory, but has 101376");
    gpu.compute_capability = 75;
    assert_false(km_device_meets(&gpu, &manifest, false, &why));
    assert_holds(why.message, "compute capability 8.0");
    manifest.needs.local_bytes = 0;
    assert_true(km_device_meets(&devices.items[INTEL_CPU], &manifest, true, &why));
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(best_device_for_each_target),
                                       cmocka_unit_test(device_by_part_of_a_name),
                                       cmocka_unit_test(best_target_for_each_device),
                                       cmocka_unit_test(nvidia_local_memory_goes_by_compute_capability)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
