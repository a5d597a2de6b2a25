${kernel:each_group(tiles)}
$ local held_columns = COLUMNS + halo
$ local function coords(row, column)
$     local within = { [across] = row, [along] = column }
$     if stack then within[stack.dim], within[along] = column // stack.of, column % stack.of end
$     return tiling.coords(kernel, output, within)
$ end
$ local function place(crossed, row, column)
$     return ("%s_tile[%s][%s]"):format(crossed.tensor.name, column // pack.width, column % pack.width * crossed.span + row)
$ end
$ local function lead_of(crossed, column)
$     return crossed.steps_back and tiling.lead(crossed.tensor, crossed.pack, coords, column, halo) or 0
$ end

// A line of a tile holds the columns of one run of ${output.name}. Its length sends neighbouring runs to other banks.
$ for _, crossed in ipairs(crossing) do
$ local tensor, run = crossed.tensor, crossed.pack
local ${tensor.type.c} ${tensor.name}_tile[${held_columns // pack.width}][${crossed.pitch}] __attribute__((aligned(16)));
${shared_loop("number", thread, kernel.group_size, held_columns * crossed.span // run.width, { unroll = true, scoped = true })}
    ${digits(number, { { "column", held_columns }, { "row", crossed.span // run.width, run.width } })}
    $ local view = tensor:at(coords(row, column - halo))
    $ if crossed.steps_back then
    ${let("lead", lead_of(crossed, column))}
    $ local declaration
    $ declaration, view = traversal.aligned_read(run, tensor, view.offset - lead)
    ${declaration}
    $ end
    ${run:load("run", view:shifted(run.index))}
    $ local access = run:word_type(tensor.type) or run:c_type(tensor.type)
    ${run.width > 1 and ("*(local %s *)&"):format(access) or ""}${place(crossed, row, column)} = ${run:rewrap("run", access, tensor.type, true)};
${close()}
$ end
barrier(CLK_LOCAL_MEM_FENCE);

${shared_loop("number", thread, kernel.group_size, ROWS * COLUMNS // pack.width, { unroll = true })}
    ${digits(number, { { "row", ROWS }, { "column", COLUMNS // pack.width, pack.width } })}
    $ if halo > 0 then
    // Each row steps back to where a sector of ${output.name} begins.
    $ end
    ${let("lead", halo > 0 and output:at(coords(row, 0)).offset % halo or 0)}
    $ local start = output:at(coords(row, column)).offset - lead
    ${halo > 0 and kernel:declare("offset", tostring(start), { lo = start.lo, hi = start.hi, multiple = pack.width }) or ""}
    $ for dim, coord in ipairs(coords(row, column - lead)) do
    ${let(output.labels[dim], coord)}
    $ end
    $ local function exists(dim) return index.less(kernel.names[output.labels[dim]], output.padded[dim]) end
    ${skip_unless(exists(across) & exists(along) & (stack and exists(stack.dim) or index.TRUE))}
    ${let("first", column + halo - lead)}
    $ for _, crossed in ipairs(crossing) do
    $ local T = pack:c_type(crossed.tensor.type)
    $ local elements = text.times(pack.width, function(i) return place(crossed, row + lead_of(crossed, first + i), first + i) end)
    const ${T} ${crossed.held} = ${pack.width == 1 and elements[1] or ("(%s)(%s)"):format(T, text.join(elements, ", "))};
    $ end
    ${compute()}
${close()}
