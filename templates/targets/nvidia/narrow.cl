$ local words, per_word = {}, 4 // to.size
$ for first = 0, width - 1, per_word do
$     local components = ("0123456789abcdef"):sub(first + 1, first + per_word)
$     words[#words + 1] = ("as_%s%d(%s(x.s%s))"):format(to.c, per_word, pack, components)
$ end
$ local T = width == 1 and to.c or to.c .. width
static inline ${T} ${name}(${from.c}${width == 1 and "" or width} x) {
    $ if width < per_word then
    return as_${to.c}4(${pack}((${from.c}4)(x${(", 0"):rep(4 - width)}))).${width == 1 and "s0" or "s01"};
    $ else
    return (${T})(${table.concat(words, ", ")});
    $ end
}
