// The element types of tensors.
#ifndef KERNMINT_RUNTIME_TYPES_H
#define KERNMINT_RUNTIME_TYPES_H

enum km_type { KM_F64, KM_F32, KM_F16, KM_BF16, KM_S32, KM_S8, KM_U8, KM_TYPE_COUNT };

struct km_type_info {
    const char *name;
    int size;
    int fraction_bits, exponent_bits; // 0 for integers
    double lowest, highest;           // finite
};

extern const struct km_type_info km_types[KM_TYPE_COUNT];

bool km_type_named(const char *name, enum km_type *type);

static inline bool km_is_float(enum km_type type) {
    return km_types[type].exponent_bits != 0;
}

#endif
