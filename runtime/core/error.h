// How the runtime reports a failure: a function returns false and fills in the caller's km_error.
#ifndef KERNMINT_RUNTIME_ERROR_H
#define KERNMINT_RUNTIME_ERROR_H

enum km_cause {
    KM_NO_ERROR,
    KM_BAD_MANIFEST,
    KM_BAD_INPUT,    // a tensor's file, or a reference that the caller supplied
    KM_BUILD_FAILED, // the message is the compiler's log
    KM_KERNEL_FAULT, // a wrong result, a launch that fails, a crash or a hang
    KM_INCONCLUSIVE, // nothing was wrong, but the results prove nothing
    KM_UNAVAILABLE,  // memory, a device or a file
};

struct km_error {
    enum km_cause cause;
    char message[4096];
};

[[gnu::format(printf, 3, 4)]] void km_set_error(struct km_error *error, enum km_cause cause, const char *format, ...);
[[gnu::format(printf, 2, 3)]] void km_append(struct km_error *error, const char *format, ...);

// For `return km_fail(error, cause, format, ...)`. A macro, so that static analysis sees the false.
#define km_fail(...) (km_set_error(__VA_ARGS__), false)
#define km_out_of_memory(error) km_fail(error, KM_UNAVAILABLE, "out of memory")

// True if `status` is CL_SUCCESS. Otherwise names `action` and the status.
bool km_cl_ok(int status, const char *action, struct km_error *error);

#endif
