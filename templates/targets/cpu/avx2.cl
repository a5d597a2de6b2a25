$ if not a then
// Each component is the sum of two products of shorts.
static inline int${n} ${name}(short${2 * n} a, short${2 * n} b) {
    int${n} sums;
    __asm__("vpmaddwd %2, %1, %0" : "=x"(sums) : "x"(a), "x"(b));
    return sums;
}
$ else
$ local shorts = "short" .. 2 * n
$ local function even(word, data_type)
$     return (data_type == "s8" and "as_%s(as_u%s(%s) << 8) >> 8" or "as_%s(as_u%s(%s) & (ushort)0xff)"):format(shorts, shorts, word)
$ end
$ local function odd(word, data_type)
$     return data_type == "s8" and ("as_%s(%s) >> 8"):format(shorts, word) or ("as_%s(as_u%s(%s) >> 8)"):format(shorts, shorts, word)
$ end
// Adds the four products of a word of ${a} and a word of ${b}. Bytes become shorts first: vpmaddubsw would saturate.
static inline int${n} ${name}(uint${n} a, uint${n} b, int${n} sum) {
    sum += ${dot}(${even("a", a)}, ${even("b", b)});
    return sum + ${dot}(${odd("a", a)}, ${odd("b", b)});
}
$ end
