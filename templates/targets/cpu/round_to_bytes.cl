$ local low, high = to.name == "s8" and "-128.0f" or "0.0f", to.name == "s8" and "127.0f" or "255.0f"
// Adding 1.5 * 2^23 rounds to nearest even and leaves the integer in the low bits, faster than runtimes' own conversion.
static inline ${to.c}${n} ${name}(float${n} x) {
    $ if to.name == "s8" then
    x = x == x ? x : (float${n})0;
    $ end
    x = x > ${low} ? x : (float${n})${to.name == "s8" and "(" .. low .. ")" or low};
    x = x < ${high} ? x : (float${n})${high};
    $ local bytes = ("convert_uchar%s(as_uint%s(x + 0x1.8p23f))"):format(n, n)
    return ${to.name == "s8" and ("as_char%s(%s)"):format(n, bytes) or bytes};
}
