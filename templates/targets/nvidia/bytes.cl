$ if helper == "transpose_bytes" then
// Byte i of word j becomes byte j of word i.
static inline uint4 ${name}(uint4 x) {
    const uint2 low = (uint2)(${permute}(x.s0, x.s1, 0x5140), ${permute}(x.s2, x.s3, 0x5140));
    const uint2 high = (uint2)(${permute}(x.s0, x.s1, 0x7362), ${permute}(x.s2, x.s3, 0x7362));
    return (uint4)(${permute}(low.x, low.y, 0x5410), ${permute}(low.x, low.y, 0x7632), ${permute}(high.x, high.y, 0x5410), ${permute}(high.x, high.y, 0x7632));
}
$ elseif helper == "saturate" then
// Saturates four bytes at a time. Those with the top bit are out of range.
static inline ${to.c}${width} ${name}(${from.c}${width} x) {
    $ for i = 0, width // 4 - 1 do
    const uint word${i} = as_uint(x${width > 4 and (".s%x%x%x%x"):format(4 * i, 4 * i + 1, 4 * i + 2, 4 * i + 3) or ""}), beyond${i} = (word${i} >> 7 & 0x01010101u) * 0xff;
    $ end
    $ local saturated = to.name == "s8" and "as_char4((word%d | beyond%d) & 0x7f7f7f7fu)" or "as_uchar4(word%d & ~beyond%d)"
    return (${to.c}${width})(${text.join(text.times(width // 4, function(i) return saturated:format(i, i) end), ", ")});
}
$ elseif helper == "pair_halves" then
$ local T, parts = n == 2 and "uint" or "uint2", {}
$ for i = 0, n - 1 do
$     local word = n == 2 and "" or ".s" .. i // 2
$     parts[i + 1] = ("%s(a%s, b%s, %s)"):format(permute, word, word, i % 2 == 0 and "0x5410" or "0x7632")
$ end
// Word i gets the 16-bit element i of a, then that of b.
static inline uint${n} ${name}(${T} a, ${T} b) {
    return (uint${n})(${table.concat(parts, ", ")});
}
$ else
static inline int${n} ${name}(uint${n} a, uint${n} b, int${n} sum) {
    $ for i = 0, n - 1 do
    sum.s${i} = ${dot}(a.s${i}, b.s${i}, sum.s${i});
    $ end
    return sum;
}
$ end
