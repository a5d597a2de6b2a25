$ -- Fetches the tiles of step `fetched`. With a `part` it stands between products, with no branch on the step. Tiles past
$ -- the last are then masked to zeros, and the ranges given here hold only for those that are not.
$ local is_wanted, stride, length_k = index.less(fetched, steps), gemm.slide and gemm.slide.depth or TILE_K // gemm.k_strands, depth // gemm.k_strands
${when(part and index.TRUE or is_wanted)}
    ${let("first_k", (split.value and fetched or split * STEPS_PER_SPLIT + fetched) * stride, { hi = (gemm.steps - 1) * stride.value })}
    $ for _, operand in ipairs(operands) do
    ${operand:each_run(part)}
        ${operand.gathers and unrolled("piece", operand.pieces) or ""}
        $ local length, name = gemm.run // operand.pieces, operand.name == "a" and "m" or "n"
        $ local outer, inner = operand:rows_first(engine.row_to_fetch(gemm, operand, row), run * gemm.run + piece * length)
        $ local naming, exists = gemm:name_outer(name, outer)
        ${naming}
        ${(gemm.k_strands > 1 or gemm.slide) and let("strand", inner // stride) or ""}
        ${gemm.slide and let("within", inner % stride) or ""}
        ${let("k", first_k + inner % stride)}
        $ exists = exists & ((depth.value or depth.multiple) % tile.k == 0 and index.TRUE or index.less(k, length_k))
        $ local lines, view = op[operand.name](kernel, kernel.names[name], index.narrowed(k, { hi = length_k.hi - 1 }))
        $ assert(view.stored == operand.type, "an operand is fetched as it is stored")
        ${text.join(lines)}
        $ view = view:only_if(part and exists & is_wanted or exists)
        $ if operand.is_by_lines then
        $ -- One of the work-groups that share a tile asks for it.
        ${engine.prefetch(gemm, view:only_if(index.equal(name == "m" and first_n or first_m, 0)))}
        $ elseif operand.deposits and not operand.gathers then
        $ local words = operand.in_registers
        ${operand.name}_runs[${pass}] = ${view.guard:choose(("*(const global %s *)(%s)"):format(words, view:address_in(kernel)), ("(%s)0"):format(words))};
        $ elseif operand.deposits then
        $ local pack, held, start = Pack.new(kernel, length), ("%s_runs[%s]"):format(operand.name, pass), kernel:split_constant(view.offset)
        const global ${view.stored.c} *from = ${view:address(start)};
        ${pack:load("values", view:relative_to("from", start):shifted(pack.index))}
        ${operand.pieces == 1 and held or ("((%s *)&%s)[%s]"):format(pack:c_type(operand.type), held, piece)} = values;
        ${close()}
        $ else
        ${engine.copy(gemm, operand, view)}
        $ end
    ${close()}
    $ end
${close()}
