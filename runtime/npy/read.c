// From a file's elements, of any type and in either order, to a tensor's.
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/npy.h"
#include "runtime/validate/bytes.h"

#define reject(error, ...) km_fail(error, KM_BAD_INPUT, __VA_ARGS__)

static void append_list(struct km_error *error, const int64_t *items, int count) {
    km_append(error, "(");
    for (int i = 0; i < count; i++)
        km_append(error, "%s%lld", i ? ", " : "", (long long)items[i]);
    km_append(error, ")");
}

static bool check_shape(const struct km_npy *npy, const struct km_shape *shape, struct km_error *error) {
    int own = 0, wanted = 0;
    while (own < npy->rank || wanted < shape->rank) {
        const int64_t a = own < npy->rank ? npy->dims[own] : 1, b = wanted < shape->rank ? shape->dims[wanted] : 1;
        const bool skips_own = own < npy->rank && a == 1, skips_wanted = wanted < shape->rank && b == 1;
        if (a != b && !skips_own && !skips_wanted) {
            km_set_error(error, KM_BAD_INPUT, "its shape is ");
            append_list(error, npy->dims, npy->rank);
            km_append(error, ", not ");
            append_list(error, shape->dims, shape->rank);
            km_append(error, "; give it in logical order, whatever the layout");
            return false;
        }
        own += a == b || skips_own;
        wanted += a == b || skips_wanted;
    }
    return true;
}

static bool check_type(const struct km_npy *npy, enum km_type type, struct km_error *error) {
    if (npy->kind == 'V' && type != KM_BF16) // as ml_dtypes saves its bfloat16
        return reject(error, "it holds raw 2-byte elements, which are read only as bf16, not %s", km_types[type].name);
    if (strchr("iu", npy->kind) && npy->size == 2 && km_types[type].size == 2)
        return reject(error, "its 16-bit integers could be numbers or the bits of %s; save it as float32",
                      km_types[type].name);
    return true;
}

// The elements with these indices. The host is little-endian.
static void decode(const struct km_npy *npy, const int64_t *indices, int count, double *values) {
    uint64_t packed[KM_ROW];
    const int spare = 64 - 8 * npy->size;
    for (int i = 0; i < count; i++) {
        uint64_t bits = 0;
        km_copy_element(&bits, 0, npy->data, indices[i], npy->size);
        bits = npy->is_big_endian ? __builtin_bswap64(bits) >> spare : bits;
        if (npy->kind == 'i')
            values[i] = (double)((int64_t)(bits << spare) >> spare);
        else if (npy->kind == 'u' || npy->kind == 'b')
            values[i] = npy->kind == 'u' ? (double)bits : bits != 0;
        else
            km_copy_element(packed, i, &bits, 0, npy->size);
    }
    const enum km_type type = npy->kind == 'V' ? KM_BF16 : npy->size == 2 ? KM_F16 : npy->size == 4 ? KM_F32 : KM_F64;
    if (npy->kind == 'f' || npy->kind == 'V')
        km_load(&(struct km_tensor){.type = type, .data = packed}, 0, count, values);
}

static void load_row(const struct km_npy *npy, const struct km_shape *shape, int64_t first, int count, double *values) {
    struct km_layout layout = {.is_view = true};
    int64_t indices[KM_ROW], stride = 1;
    for (int i = 0; i < shape->rank; i++) {
        const int dim = npy->is_fortran ? i : shape->rank - 1 - i;
        layout.strides[dim] = stride;
        stride *= shape->dims[dim];
    }
    km_layout_offsets(shape, &layout, first, count, indices);
    decode(npy, indices, count, values);
}

static bool reject_value(const struct km_npy *npy, const struct km_tensor *tensor, int64_t index,
                         struct km_error *error) {
    int64_t at[KM_MAX_RANK];
    double value = 0;
    load_row(npy, &tensor->shape, index, 1, &value);
    km_coordinates(&tensor->shape, index, at);
    km_set_error(error, KM_BAD_INPUT, "%s cannot hold %.17g, the element at ", km_types[tensor->type].name, value);
    append_list(error, at, tensor->shape.rank);
    return false;
}

bool km_npy_convert(const struct km_npy *npy, const struct km_tensor *tensor, bool *is_rounded,
                    struct km_error *error) {
    if (!check_shape(npy, &tensor->shape, error) || !check_type(npy, tensor->type, error))
        return false;
    if (!tensor->data)
        return true;
    const int64_t count = tensor->shape.count;
    const bool is_float = km_is_float(tensor->type);
    int64_t first_lost = count, changed = 0;
#pragma omp parallel for reduction(min : first_lost) reduction(+ : changed) if (count > KM_WORTH_THREADS)
    for (int64_t first = 0; first < count; first += KM_ROW) {
        const int length = km_row_length(first, count);
        double given[KM_ROW] = {}, held[KM_ROW];
        load_row(npy, &tensor->shape, first, length, given);
        memcpy(held, given, sizeof held);
        km_round(tensor->type, length, held);
        for (int i = 0; i < length; i++) {
            const bool differs = held[i] != given[i] && !isnan(held[i]);
            changed += differs;
            first_lost = differs && (!is_float || isinf(held[i])) ? km_min(first_lost, first + i) : first_lost;
        }
        km_store(tensor, first, length, held);
    }
    *is_rounded = changed > 0;
    return first_lost == count || reject_value(npy, tensor, first_lost, error);
}

bool km_npy_load(const char *path, const struct km_tensor *tensor, bool *is_rounded, struct km_error *error) {
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    struct km_npy npy;
    struct km_error cause;
    void *bytes = MAP_FAILED;
    bool ok = false;
    if (file < 0 || fstat(file, &status))
        km_set_error(&cause, KM_BAD_INPUT, "%s", strerror(errno));
    else if (!S_ISREG(status.st_mode) || !status.st_size)
        km_set_error(&cause, KM_BAD_INPUT, "it is %s", S_ISREG(status.st_mode) ? "empty" : "not a regular file");
    else if ((bytes = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0)) == MAP_FAILED)
        km_set_error(&cause, KM_UNAVAILABLE, "%s", strerror(errno));
    else
        ok = km_npy_parse(bytes, status.st_size, &npy, &cause) && km_npy_convert(&npy, tensor, is_rounded, &cause);
    if (bytes != MAP_FAILED)
        munmap(bytes, status.st_size);
    if (file >= 0)
        close(file);
    return ok || km_fail(error, cause.cause, "%s: %s", path, cause.message);
}
