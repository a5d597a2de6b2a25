$ -- A's fragments from a tile that has k down its rows. A lane reads its neighbouring rows at once, for each k of a word.
$ local run, size = tile.row_run, gemm.a_type.size
$ local per_word, T = 4 // size, run * size == 2 and "ushort" or types.vector("uint", run * size // 4)
${unrolled("i", tile.warp_m // (8 * run), true)}
    $ kernel:keep_apart(slice)
    ${let("row", slice * (8 * per_word) + lane % 4 * 2)}
    ${let("place", warp_m + (i * 8 + lane // 4) * run)}
    $ for half, name in ipairs { "near", "far" } do
    const local ${T} *${name}_at = (const local ${T} *)${text.operand(address(gemm, gemm.a, { step = step, row = row + half - 1, run = place // gemm.run }))}${run == gemm.run and "" or " + " .. tostring(place % gemm.run // run)};
    $ local reads = text.times(per_word, function(k) return ("%s_at[%d]"):format(name, k * 8 * gemm.a.panel * gemm.run // run) end)
    $ if size == 1 then
    const uint4 ${name} = ${program.target.transpose_bytes(program)}((uint4)(${text.join(reads, ", ")}));
    $ elseif size == 2 then
    const uint${run} ${name} = ${pair_halves(run)}(${text.join(reads, ", ")});
    $ else
    const uint${run} ${name} = ${reads[1]};
    $ end
    $ end
    $ for block = 0, run // 2 - 1 do
    a_blocks[${i * (run // 2) + block}] = (uint4)(near.s${2 * block}${2 * block + 1}, far.s${2 * block}${2 * block + 1});
    $ end
${close()}
