// libkernmint through its installed header, on tests/cli/kernels/add.*, which must be in the working folder.
#include <kernmint.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/unit.h"

enum { COUNT = 2 * 20 * 3 * 5, PADDED = 2 * 24 * 3 * 5, THREADS = 4, RUNS = 50 };

static cl_context context;
static cl_device_id device;

static int open_device(void **) {
    cl_platform_id platform = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    return !context;
}

static cl_mem buffer_of(size_t floats, float first) {
    float values[PADDED];
    for (size_t i = 0; i < floats; i++)
        values[i] = first + (float)i;
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, floats * sizeof(float), values, nullptr);
}

// Enqueues RUNS sums before it waits for any, on the queues in turn, and checks every element.
static bool sums_are_right(struct kernmint_kernel *kernel, const cl_command_queue *queues, int queue_count, int first) {
    struct kernmint_binding bindings[RUNS][3];
    cl_event done[RUNS];
    for (int run = 0; run < RUNS; run++) {
        bindings[run][0] = (struct kernmint_binding){"dst", buffer_of(PADDED, -1)};
        bindings[run][1] = (struct kernmint_binding){"src1", buffer_of(COUNT, (float)first)};
        bindings[run][2] = (struct kernmint_binding){"src0", buffer_of(COUNT, (float)run)};
    }
    for (int run = 0; run < RUNS; run++)
        if (kernmint_enqueue(kernel, queues[run % queue_count], bindings[run], 3, 0, nullptr, &done[run], nullptr))
            return false;
    bool is_right = !clWaitForEvents(RUNS, done);
    for (int run = 0; run < RUNS; run++) {
        float blocked[PADDED], sums[COUNT];
        clEnqueueReadBuffer(queues[0], bindings[run][0].memory, CL_TRUE, 0, sizeof blocked, blocked, 0, nullptr,
                            nullptr);
        kernmint_unpack(kernel, "dst", blocked, sums, nullptr);
        for (int i = 0; i < COUNT; i++)
            is_right &= sums[i] == (float)(first + run + 2 * i);
    }
    return is_right;
}

static void *work_alone(void *first) {
    struct kernmint_kernel *kernel = kernmint_load("add.json", context, device, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    const bool is_right = kernel && sums_are_right(kernel, &queue, 1, *(int *)first);
    kernmint_free(kernel);
    return is_right ? first : nullptr;
}

TEST(separate_kernels_work_from_separate_threads) {
    pthread_t threads[THREADS];
    int firsts[THREADS] = {1000, 2000, 3000, 4000};
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], nullptr, work_alone, &firsts[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        void *result = nullptr;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
}

TEST(runs_that_share_scratch_take_turns_on_any_queues) {
    struct kernmint_kernel *kernel = kernmint_load("./add.json", context, device, nullptr);
    const cl_command_queue queues[] = {
        clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr),
        clCreateCommandQueue(context, device, 0, nullptr)};
    assert_true(sums_are_right(kernel, queues, 1, 0));
    assert_true(sums_are_right(kernel, queues, 2, 0));
    kernmint_free(kernel);
}

TEST(a_run_waits_for_events_uses_given_scratch_and_outlives_its_kernel) {
    struct kernmint_kernel *kernel = kernmint_load("add.json", context, device, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    cl_mem src = buffer_of(COUNT, 7), sums = buffer_of(COUNT, 0);
    const struct kernmint_binding bindings[] = {
        {"src0", src}, {"src1", src}, {"dst", buffer_of(PADDED, 0)}, {"sums", sums}};
    cl_event gate = clCreateUserEvent(context, nullptr);
    assert_int_equal(kernmint_enqueue(kernel, queue, bindings, 4, 1, &gate, nullptr, nullptr), KERNMINT_OK);
    kernmint_free(kernel);
    float value = 21;
    clFlush(queue);
    clEnqueueWriteBuffer(clCreateCommandQueue(context, device, 0, nullptr), src, CL_TRUE, 0, 4, &value, 0, nullptr,
                         nullptr);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clEnqueueReadBuffer(queue, sums, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr);
    assert_true(value == 42);
}

TEST(buffers_are_described_and_packed) {
    struct kernmint_kernel *kernel = kernmint_load("add.json", context, device, nullptr);
    const struct kernmint_buffer *dst = kernmint_buffer_named(kernel, "dst");
    assert_ptr_equal(dst, kernmint_buffer_at(kernel, 2));
    assert_true(dst->role == KERNMINT_OUT && dst->rank == 4 && dst->dims[1] == 20 && !dst->strides);
    assert_true(dst->bytes == PADDED * sizeof(float) && dst->row_major_bytes == COUNT * sizeof(float));
    assert_string_equal(dst->tag, "aBcd8b");
    assert_string_equal(dst->type, "f32");
    assert_int_equal(kernmint_buffer_at(kernel, 3)->role, KERNMINT_SCRATCH);
    assert_true(!kernmint_buffer_at(kernel, 4) && !kernmint_buffer_named(kernel, "other"));

    float plain[COUNT], blocked[PADDED];
    memset(blocked, 0xFF, sizeof blocked);
    for (int i = 0; i < COUNT; i++)
        plain[i] = (float)i + 1;
    assert_int_equal(kernmint_pack(kernel, "dst", plain, blocked, nullptr), KERNMINT_OK);
    for (int i = 0; i < PADDED; i++) {
        const int c = i / 120 % 3 * 8 + i % 8;
        assert_true(blocked[i] == (c < 20 ? plain[(i / 360 * 20 + c) * 15 + i / 8 % 15] : 0));
    }
    assert_int_equal(kernmint_pack(kernel, "sums", plain, blocked, nullptr), KERNMINT_BAD_ARGUMENT);
    kernmint_free(kernel);
}

TEST(bad_bindings_are_named) {
    alignas(128) static float host[COUNT + 1];
    struct kernmint_kernel *kernel = kernmint_load("add.json", context, device, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    cl_mem src = buffer_of(COUNT, 0), dst = buffer_of(PADDED, 0);
    const cl_buffer_region region = {128, COUNT * sizeof(float)};
    const struct {
        struct kernmint_binding last;
        const char *message;
    } cases[] = {
        {{"src1", nullptr}, "src1 is not bound"},
        {{"src0", src}, "src0 is bound twice"},
        {{"src2", src}, "add has no buffer 'src2'"},
        {{"src1", buffer_of(COUNT - 1, 0)}, "src1 needs 2400 bytes, but its buffer has 2396"},
        {{"src1", dst}, "dst overlaps src1"},
        {{"src1", clCreateSubBuffer(dst, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr)}, "dst overlaps src1"},
        {{"src1", clCreateBuffer(context, CL_MEM_USE_HOST_PTR, region.size, host + 1, nullptr)}, "aligned to 64"},
    };
    cl_device_type type = 0;
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
    for (size_t i = 0; i < sizeof cases / sizeof *cases - !(type & CL_DEVICE_TYPE_CPU); i++) {
        const struct kernmint_binding bindings[] = {{"src0", src}, {"dst", dst}, cases[i].last};
        struct kernmint_error error;
        assert_int_equal(kernmint_enqueue(kernel, queue, bindings, 3, 0, nullptr, nullptr, &error),
                         KERNMINT_BAD_ARGUMENT);
        assert_holds(error.message, cases[i].message);
    }
    kernmint_free(kernel);
}

static void expect_refusal(const char *needs, const char *source, enum kernmint_status status, const char *message) {
    char manifest[512];
    snprintf(manifest, sizeof manifest,
             "{\"format\": 1, \"name\": \"k\", \"op\": \"o\", \"target\": \"portable\", \"variant\": \"v\", "
             "\"source\": \"k.cl\", \"options\": \"\", \"needs\": %s, \"buffers\": [], \"launches\": "
             "[{\"kernel\": \"k\", \"args\": [], \"global\": [1, 1, 1], \"local\": [1, 1, 1]}]}",
             needs);
    struct kernmint_error error;
    assert_null(kernmint_load_text(manifest, source, context, device, &error));
    assert_int_equal(error.status, status);
    assert_holds(error.message, message);
}

TEST(failures_to_load_are_told_apart) {
    expect_refusal("{", "", KERNMINT_BAD_MANIFEST, "line 1");
    expect_refusal("{\"extensions\": [\"cl_none\"]}", "", KERNMINT_UNSUPPORTED, "k.cl needs cl_none");
    expect_refusal("{}", "kernel void k() { misspelt; }", KERNMINT_BUILD_FAILED, "misspelt");
    expect_refusal("{}", "kernel void other() {}", KERNMINT_FAILED, "CL_INVALID_KERNEL_NAME (k)");
    struct kernmint_error error;
    assert_null(kernmint_load("absent.json", context, device, &error));
    assert_holds(error.message, "cannot read absent.json: No such file");
    assert_null(kernmint_load(".", context, device, &error));
    assert_holds(error.message, "Is a directory");
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(separate_kernels_work_from_separate_threads),
        cmocka_unit_test(runs_that_share_scratch_take_turns_on_any_queues),
        cmocka_unit_test(a_run_waits_for_events_uses_given_scratch_and_outlives_its_kernel),
        cmocka_unit_test(buffers_are_described_and_packed),
        cmocka_unit_test(bad_bindings_are_named),
        cmocka_unit_test(failures_to_load_are_told_apart)};
    return cmocka_run_group_tests(tests, open_device, nullptr);
}
