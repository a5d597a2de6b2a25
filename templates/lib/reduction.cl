$ local T = pack:c_type(parts.type)
${kernel:each_group { { "first", index.ceil_div(parts.count, columns * pack.width), columns * pack.width } }}
${let("member", thread // columns)}
${let("column", thread % columns)}
${let("offset", first + column * pack.width)}
local ${T} shares[${team}][${columns}];

${T} share = 0;
${loop("first_split", 0, splits, { step = team, unroll = 16 })}
    ${let("split", first_split + member)}
    share += ${pack:read(parts:at({ offset }):shifted(split * parts.count + pack.index):only_if(index.less(split, splits)))};
${close()}
shares[${member}][${column}] = share;
barrier(CLK_LOCAL_MEM_FENCE);

${when(index.equal(member, 0))}
    ${loop("i", 1, team)}
        share += shares[${i}][${column}];
    ${close()}
    ${pack:write(into:at({ offset }):shifted(pack.index), "share", parts.type)}
${close()}
