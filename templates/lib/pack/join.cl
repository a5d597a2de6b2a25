// The first `count` components of a, then the rest of b.
static inline ${T} ${name}(${T} a, ${T} b, ${is_long and "long" or "int"} count) {
    if (count >= ${width}) return a;
    $ for i = 1, width - 1 do
    a.s${("%x"):format(i)} = count > ${i} ? a.s${("%x"):format(i)} : b.s${("%x"):format(i)};
    $ end
    return a;
}
