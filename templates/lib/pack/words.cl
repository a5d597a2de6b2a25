$ local parts = {}
$ for word = 0, width // per_word - 1 do
$     local components = ""
$     for i = 0, per_word - 1 do components = components .. ("%x"):format(word * per_word + i) end
$     parts[word + 1] = to_words and (keep and keep .. "(as_uint(x.s%s))" or "as_uint(x.s%s)"):format(components) or ("as_%s%d(x.s%d)"):format(scalar, per_word, word)
$ end
$ local from, to = words, scalar .. width
$ if to_words then from, to = to, from end
// Word by word: after one cast of the whole, compilers split the memory access into narrow ones.
static inline ${to} ${name}(${from} x) {
    return (${to})(${table.concat(parts, ", ")});
}
