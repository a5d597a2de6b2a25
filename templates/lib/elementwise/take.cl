$ local name, T, count, place = held.tensor.name, held.tensor.type, pack.width // held.piece, cases[1].place
$ if cases[2] then
$ local starts, start, added = places.choose(pack, cases)
$ place = ("(%s)%s"):format(start, added.value == 0 and "" or " + " .. tostring(added))
${text.join(starts)}
$ end
$ local value = held:at(place, held.piece)
$ if count > 1 then
${held.piece > 1 and "uint" or T.c} ${name}_pieces[${count}];
#pragma unroll
for (int element = 0; element < ${pack.width}; element${held.piece > 1 and " += " .. held.piece or "++"}) {
    ${name}_pieces[${pack.element // held.piece}] = ${value};
}
$ value = ("vload%d(0, %s_pieces)"):format(count, name)
$ elseif pack.width > 1 then
$ value = held:at((place:split(pack.element)), held.piece)
$ end
const ${pack:c_type(T)} ${name}_run = ${held.piece > 1 and pack:from_words(value, T) or value};
