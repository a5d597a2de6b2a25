$ if from == "bf16" then
static inline float${n} ${name}(ushort${n} bits) {
    return as_float${n}(convert_uint${n}(bits) << 16);
}
$ elseif from == "f16" then
static inline float${n} ${name}(ushort${n} bits) {
    return vload_half${n}(0, (const half *)&bits);
}
$ elseif to == "bf16" then
// Rounds to nearest even. A NaN is made quiet instead, since rounding could carry it into a number.
static inline ushort${n} ${name}(float${n} value) {
    const uint${n} bits = as_uint${n}(value);
    const uint${n} rounded = bits + 0x7fffu + ((bits >> 16) & 1u);
    return convert_ushort${n}((value != value ? ${adds_to_quiet and "as_uint" .. n .. "(value + value)" or "bits | 0x400000u"} : rounded) >> 16);
}
$ elseif to == "f16" then
static inline ushort${n} ${name}(float${n} value) {
    ushort${n} bits;
    vstore_half${n}_rte(value, 0, (half *)&bits);
    return bits;
}
$ elseif to ~= "f32" then
// Some drivers saturate a NaN instead of giving 0.
static inline ${to_c}${n} ${name}(${from_c}${n} value) {
    return convert_${to_c}${n}_sat_rte(value != value ? (${from_c}${n})0 : value);
}
$ else
// Rounds to odd, so that a second rounding to 16 bits gives the same as a single one.
static inline float${n} ${name}(double${n} value) {
    const float${n} nearest = convert_float${n}(value);
    const double${n} widened = convert_double${n}(nearest);
    const int${n} away_from_zero = convert_int${n}(fabs(widened) > fabs(value)) & 1;
    const int${n} inexact = convert_int${n}(widened != value) & 1;
    return as_float${n}((as_int${n}(nearest) - away_from_zero) | inexact);
}
$ end
