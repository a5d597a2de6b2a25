#include "runtime/resources.h"

#include "tests/unit/unit.h"

// One name starts the other, and a function that was not inlined has properties of its own.
static const char LOG[] = "ptxas info    : 0 bytes gmem\n"
                          "ptxas info    : Compiling entry function 'conv_sum' for 'sm_90'\n"
                          "ptxas info    : Function properties for conv_sum\n"
                          "ptxas         .     0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n"
                          "ptxas info    : Used 18 registers, used 0 barriers\n"
                          "ptxas info    : Compiling entry function 'terse' for 'sm_90'\n"
                          "ptxas info    : Compiling entry function 'conv' for 'sm_90'\n"
                          "ptxas info    : Function properties for helper\n"
                          "ptxas         .     8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads\n"
                          "ptxas info    : Function properties for conv\n"
                          "ptxas         .     96 bytes stack frame, 120 bytes spill stores, 136 bytes spill loads\n"
                          "ptxas info    : Used 255 registers, used 1 barriers, 49152 bytes smem\n";

static void expect_figures(const char *kernel, int registers, int spill_bytes) {
    struct km_resources resources = {.registers = KM_UNTOLD, .spill_bytes = KM_UNTOLD};
    km_read_ptxas_log(LOG, kernel, &resources);
    assert_true(resources.registers == registers && resources.spill_bytes == spill_bytes);
}

TEST(each_kernel_gets_its_own_figures) {
    expect_figures("conv", 255, 120);
    expect_figures("conv_sum", 18, 0);
    expect_figures("terse", KM_UNTOLD, KM_UNTOLD);
    expect_figures("helper", KM_UNTOLD, KM_UNTOLD);
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_kernel_gets_its_own_figures)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
