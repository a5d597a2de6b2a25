$ local wide = math.max(width, 4)
$ local n = width > 1 and width or ""
$ local function widened(type, value)
$     return width == wide and value or ("(%s4)(%s)"):format(type, width == 1 and value or value .. ", " .. value)
$ end
$ local part = width == 1 and ".s0" or width == 2 and ".s01" or ""
$ if widens then
// The mask changes no bit. Without it, compilers compare these as halves, which they do one at a time.
static inline float${n} ${name}(ushort${n} bits) {
    const ushort${wide} halves = ${widened("ushort", "bits")};
    return as_float${wide}(as_uint${wide}(vload_half${wide}(0, (const half *)&halves)) & 0xffffe000u)${part};
}
$ else
// Runtimes use the processor's conversion only for four values or more.
static inline ushort${n} ${name}(float${n} value) {
    ushort4 bits;
    vstore_half4_rte(${widened("float", "value")}, 0, (half *)&bits);
    return bits${part};
}
$ end
