${kernel:each_group(tiles)}

$ for _, tensor in ipairs(crossing) do
$ local run = Pack.new(kernel, tensor:longest_run(across, widest // tensor.type.size))
local ${tensor.type.c} ${tensor.name}_slab[${ROWS}][${columns}] __attribute__((aligned(16)));
${shared_loop("number", thread, kernel.group_size, columns * ROWS // run.width, { unroll = true, scoped = true })}
    ${digits(number, { { "column", columns }, { "row", ROWS // run.width, run.width } })}
    ${run:load("run", tensor:at(coords(row, column)):shifted(run.index))}
    $ for i = 0, run.width - 1 do
    ${tensor.name}_slab[${row + i}][${column}] = run${run.width > 1 and (".s%x"):format(i) or ""};
    $ end
${close()}
$ end
barrier(CLK_LOCAL_MEM_FENCE);

${shared_loop("number", thread, kernel.group_size, ROWS * columns // pack.width, { unroll = true })}
    ${let("place", number * pack.width)}
    $ local first = coords(0, 0)
    ${skip_unless(index.less(first[across] * columns + place, output.dims[across] * columns))}
    $ local start, held = output:at(first).offset + place, {}
    ${kernel:declare("offset", tostring(start), { lo = 0, hi = start.hi, multiple = pack.width })}
    $ for _, tensor in ipairs(crossing) do
    $ local access = pack:word_type(tensor.type) or pack:c_type(tensor.type)
    $ held[tensor] = tensor.name .. "_run"
    const ${pack:c_type(tensor.type)} ${held[tensor]} = ${pack:rewrap(("((local %s *)%s_slab)[%s]"):format(access, tensor.name, number), access, tensor.type, false)};
    $ end
    ${compute(held)}
${close()}
