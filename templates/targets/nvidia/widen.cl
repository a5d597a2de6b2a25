$ local digits = "0123456789abcdef"
$ if from.size == 2 then
$ local parts = {}
$ for first = 1, width, 2 do
$     local word = ("as_uint(x.s%s)"):format(digits:sub(first, first + 1))
$     parts[#parts + 1] = ("%s << 16, %s & 0xffff0000u"):format(word, word)
$ end
static inline float${width} ${name}(ushort${width} x) {
    return as_float${width}((uint${width})(${table.concat(parts, ", ")}));
}
$ else
// The conversion unit is slower than memory, so each byte goes into the last bits of 2^23 instead.
static inline float${width} ${name}(${from.c}${width} x) {
    $ local is_signed = from.name == "s8"
    uint${width} bits;
    $ for first = 0, width - 1, 4 do
    const uint word${first // 4} = as_uint(x.s${digits:sub(first + 1, first + 4)})${is_signed and " ^ 0x80808080u" or ""};
    $ for i = 0, 3 do
    bits.s${("%x"):format(first + i)} = ${permute}(word${first // 4}, 0x4b000000u, 0x765${i});
    $ end
    $ end
    return as_float${width}(bits) - ${is_signed and "(0x1p23f + 128)" or "0x1p23f"};
}
$ end
