// Whole jobs on a stand-in GPU, whose calls and the host's allocations fail on demand. rules.mk routes the latter here.
#include "runtime/job.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "tests/unit/manifests.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static long calls, failing_call, live, launches, idle_turns;

static bool fails() {
    return ++calls == failing_call;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
void *__real_calloc(size_t count, size_t size), *__real_aligned_alloc(size_t alignment, size_t size);
int __real_mprotect(void *start, size_t size, int protection);

void *__wrap_calloc(size_t count, size_t size) {
    return fails() ? nullptr : __real_calloc(count, size);
}

void *__wrap_aligned_alloc(size_t alignment, size_t size) {
    return fails() ? nullptr : __real_aligned_alloc(alignment, size);
}

int __wrap_mprotect(void *start, size_t size, int protection) {
    return fails() ? -1 : __real_mprotect(start, size, protection);
}
// NOLINTEND(bugprone-reserved-identifier)

// Stands for every kind of OpenCL object.
struct object {
    char *bytes;
    struct object *args[3];
    long launch;
    char own_bytes[];
};

static cl_int status() {
    return fails() ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}

static void *create(size_t size, cl_int *result) {
    if ((*result = status()))
        return nullptr;
    struct object *object = __real_calloc(1, sizeof *object + size);
    object->bytes = object->own_bytes;
    object->launch = launches;
    live++;
    return object;
}

static cl_int release(void *object) {
    live--;
    free(object);
    return CL_SUCCESS;
}

static cl_int copy(void *to, const void *from, size_t size) {
    memcpy(to, from, size);
    return status();
}

#define BYTES(memory) ((struct object *)(memory))->bytes
#define WAITS cl_uint wait_count, const cl_event *waits, cl_event *event

// clang-format off
cl_int clReleaseProgram(cl_program program) { return release(program); }
cl_int clReleaseKernel(cl_kernel kernel) { return release(kernel); }
cl_int clReleaseMemObject(cl_mem memory) { return release(memory); }
cl_int clReleaseEvent(cl_event event) { return release(event); }
// clang-format on

cl_int clFinish(cl_command_queue queue) {
    return CL_SUCCESS;
}

cl_int clFlush(cl_command_queue queue) {
    return status();
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts, const size_t *sizes,
                                     cl_int *result) {
    return create(0, result);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      void (*notify)(cl_program, void *), void *data) {
    return status();
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *result) {
    return create(0, result);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *result) {
    return create(size, result);
}

cl_mem clCreateSubBuffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type, const void *region,
                         cl_int *result) {
    struct object *part = create(0, result);
    if (part)
        part->bytes = BYTES(whole) + ((const cl_buffer_region *)region)->origin;
    return (cl_mem)part;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem memory, cl_bool wait, size_t offset, size_t size,
                            const void *host, WAITS) {
    return copy(BYTES(memory) + offset, host, size);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool wait, size_t offset, size_t size, void *host,
                           WAITS) {
    return copy(host, BYTES(memory) + offset, size);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    return copy(&((struct object *)kernel)->args[index], value, size);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                              const size_t *global, const size_t *local, WAITS) {
    struct object **args = ((struct object *)kernel)->args;
    if (!local) { // the head start, whose second argument is a count
        idle_turns = (long)(uintptr_t)args[1];
        return status();
    }
    cl_int result = copy(args[1]->bytes, args[0]->bytes, 24);
    if (event && !result)
        *event = create(0, &result);
    launches++;
    return result;
}

// The two launches take 10 and 20 ms, except in every fourth run, which is a hundred times slower.
cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t size, void *value, size_t *used) {
    const long launch = ((struct object *)event)->launch;
    const cl_ulong duration = 10000000UL * (1 + launch % 2) * (launch / 2 % 4 ? 1 : 100);
    *(cl_ulong *)value = 777 + (name == CL_PROFILING_COMMAND_END ? duration : 0);
    return status();
}

static void ignore_phase(void *context, enum km_phase phase) {}

static void ignore_draw(void *context, struct km_draw draw) {}

static struct km_outcome run(km_reference_opener *open_reference, long fail_at) {
    static struct km_runner runner = {
        .devices = {1, {{.kind = KM_GPU, .alignment = 512, .buffer_bytes = 1 << 30}}},
        .queues = {{.context = (cl_context)&runner, .commands = (cl_command_queue)&runner}},
        .observer = {ignore_phase, ignore_draw, nullptr}};
    struct km_outcome outcome;
    runner.open_reference = open_reference;
    calls = launches = 0;
    failing_call = fail_at;
    km_run_job(&runner,
               &(struct km_job){.time = true, .manifest = json_of(TWO_LAUNCHES, "", ""), .source = "", .keep = ""},
               &outcome);
    failing_call = 0;
    struct km_queue *queue = runner.queues; // a worker keeps these for its life
    if (queue->idle)
        release(queue->idle);
    if (queue->idle_result)
        release(queue->idle_result);
    queue->idle = nullptr;
    queue->idle_result = nullptr;
    return outcome;
}

TEST(time_is_the_median_of_the_summed_launches) {
    const struct km_outcome outcome = run(km_builtin_reference, 0);
    assert_int_equal(outcome.error.cause, KM_NO_ERROR);
    assert_true(outcome.microseconds == 30e3);
    assert_true(idle_turns > 0); // a GPU is kept busy while the runs are queued, and that is not counted
}

// `make sanitize` finds the host's leaks here too.
TEST(any_call_can_fail_without_a_leak) {
    run(km_builtin_reference, 0);
    const long count = calls;
    assert_true(count > 100);
    for (long call = 1; call <= count; call++) {
        const struct km_outcome outcome = run(km_builtin_reference, call);
        assert_int_equal(outcome.error.cause, KM_UNAVAILABLE);
        assert_true(strcasestr(outcome.error.message, "memory"));
        assert_int_equal(live, 0);
    }
}

static bool expect_two_wrong(void *context, enum km_trial trial, const struct km_tensor *inputs,
                             const struct km_sink *sink, struct km_error *error) {
    struct km_row row = {.count = 6, .is_point = true};
    km_load(&inputs[0], 0, 6, row.low);
    row.low[3] = row.low[5] = 777;
    sink->take(sink->context, 1, 0, &row);
    return true;
}

static bool open_own_reference(const struct km_manifest *manifest, struct km_reference *reference,
                               struct km_error *error) {
    const bool ok = km_builtin_reference(manifest, reference, error);
    reference->compute = expect_two_wrong;
    return ok;
}

TEST(the_reference_is_the_callers) {
    const struct km_outcome outcome = run(open_own_reference, 0);
    assert_holds(outcome.error.message, "2 of 6 elements are wrong");
    assert_holds(outcome.error.message, "expected 777");
    assert_null(strstr(outcome.error.message, "pattern")); // two elements of six make none
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(time_is_the_median_of_the_summed_launches),
                                       cmocka_unit_test(any_call_can_fail_without_a_leak),
                                       cmocka_unit_test(the_reference_is_the_callers)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
