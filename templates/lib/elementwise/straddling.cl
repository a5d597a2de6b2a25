$ local T, single = tensor.type, pack:single()
$ local words = shortcut and types.vector("uint", pack.width * T.size // 4)
$ if shortcut then
${words} ${tensor.name}_words;
${when(shortcut.condition)}
    ${tensor.name}_words = ${shortcut.read};
$ close()
} else {
$ end
$ local here, next = tensor:at(rows.here, rows.dim), tensor:at(rows.next, rows.dim)
$ local is_next, value = index.at_least(pack.element // step, rows.count // step), nil
$ if here.guard.always and next.guard.always then
$ local cases = { { name = tensor.name .. "_next", condition = is_next, place = next.offset }, { name = tensor.name .. "_here", place = here.offset } }
$ local starts, start, added = places.choose(pack, cases, tensor.name)
$ value = ("(%s)[%s]"):format(start, added)
${text.join(starts)}
$ else
$ value = is_next:choose(text.operand(single:read(next)), text.operand(single:read(here)))
$ end
${T.c} ${tensor.name}_values[${pack.width}];
#pragma unroll
for (int element = 0; element < ${pack.width}; element++) {
    ${tensor.name}_values[element] = ${value};
}
$ local values = ("vload%d(0, %s_values)"):format(pack.width, tensor.name)
$ if shortcut then
${tensor.name}_words = ${T.size < 4 and pack:rewrap(values, words, T, true) or ("as_%s(%s)"):format(words, values)};
}
$ end
const ${pack:c_type(T)} ${name} = ${shortcut and pack:from_words(tensor.name .. "_words", T) or values};
