#include "runtime/tensor.h"

#include <math.h>

union single {
    uint32_t bits;
    float value;
};

static inline double from_bf16(uint16_t bits) {
    return (union single){.bits = (uint32_t)bits << 16}.value;
}

static inline uint16_t to_bf16(double value) {
    return (union single){.value = (float)value}.bits >> 16;
}

// An f16's fields, put in a float's, give its value over 2^112, subnormals included.
static inline double from_f16(uint16_t bits) {
    const uint32_t fields = (uint32_t)(bits & 0x8000) << 16 | (uint32_t)(bits & 0x7FFF) << 13;
    const uint32_t non_finite = (bits & 0x7C00) == 0x7C00 ? 0x7F800000 : 0;
    return (union single){.bits = fields | non_finite}.value * 0x1p112;
}

static inline uint16_t to_f16(double value) {
    const uint32_t bits = (union single){.value = (float)(value * 0x1p-112)}.bits;
    return (bits >> 16 & 0x8000) | (bits >> 13 & 0x7FFF);
}

// Runs LOOP(C type, to double, from double) for the tensor's type.
#define FOR_TYPE(type, LOOP)                                                                                           \
    switch (type) {                                                                                                    \
    case KM_F64:                                                                                                       \
        LOOP(double, (double), (double)) break;                                                                        \
    case KM_F32:                                                                                                       \
        LOOP(float, (double), (float)) break;                                                                          \
    case KM_F16:                                                                                                       \
        LOOP(uint16_t, from_f16, to_f16) break;                                                                        \
    case KM_BF16:                                                                                                      \
        LOOP(uint16_t, from_bf16, to_bf16) break;                                                                      \
    case KM_S32:                                                                                                       \
        LOOP(int32_t, (double), (int32_t)) break;                                                                      \
    case KM_S8:                                                                                                        \
        LOOP(int8_t, (double), (int8_t)) break;                                                                        \
    default:                                                                                                           \
        LOOP(uint8_t, (double), (uint8_t)) break;                                                                      \
    }
#define EACH _Pragma("omp simd") for (int i = 0; i < count; i++)
#define LOAD(T, decode, encode) EACH values[i] = decode(((const T *)data)[first + i]);
#define GATHER(T, decode, encode) EACH values[i] = decode(((const T *)data)[base + indices[i]]);
#define STORE(T, decode, encode) EACH((T *)data)[first + i] = encode(values[i]);

// NOLINTBEGIN(bugprone-branch-clone): it cannot see into OpenMP loops
KM_VECTORISED void km_load(const struct km_tensor *tensor, int64_t first, int count, double *values) {
    const void *data = tensor->data;
    FOR_TYPE(tensor->type, LOAD)
}

KM_VECTORISED void km_gather(const struct km_tensor *tensor, int64_t base, const int64_t *indices, int count,
                             double *values) {
    const void *data = tensor->data;
    FOR_TYPE(tensor->type, GATHER)
}

KM_VECTORISED void km_store(const struct km_tensor *tensor, int64_t first, int count, const double *values) {
    void *data = tensor->data;
    FOR_TYPE(tensor->type, STORE)
}
// NOLINTEND(bugprone-branch-clone)

// Adding and then subtracting a power of two leaves only the bits that the sum had room for.
KM_VECTORISED void km_round(enum km_type type, int count, double *values) {
    const double lowest = km_types[type].lowest, highest = km_types[type].highest;
    if (type == KM_F32) {
        EACH values[i] = (float)values[i];
    } else if (!km_is_float(type)) {
        EACH {
            const double number = isnan(values[i]) ? 0 : values[i];
            const double above = number < lowest ? lowest : number;
            values[i] = ((above > highest ? highest : above) + 0x1.8p52) - 0x1.8p52;
        }
    } else if (type != KM_F64) {
        const double least_normal = ldexp(1, 2 - (1 << (km_types[type].exponent_bits - 1)));
        const double spare_bits = ldexp(1, 52 - km_types[type].fraction_bits);
        EACH {
            const double size = fabs(values[i]), normal = size > least_normal ? size : least_normal;
            const double in_range = normal < highest ? normal : highest;
            const double shift = km_from_bits(km_bits_of(in_range) & 0x7FF0000000000000) * spare_bits;
            const double rounded = (size + shift) - shift;
            values[i] = copysign(rounded > highest ? INFINITY : rounded, values[i]);
        }
    }
}
