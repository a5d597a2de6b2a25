${kernel:each_group(tiles)}
$ local halo, corner = plan.halo, output:at(coords(0, 0)).offset
${let("origin", (corner + -plan.spare * plan.pitch % pack.width) % pack.width + plan.spare * PITCH)}

$ for _, tensor in ipairs(crossing) do
$ local width, steps_back = plan_reads(tensor, across)
$ local run = Pack.new(kernel, width)
$ local runs = index.ceil_div(ROWS + (steps_back and width - 1 or 0), width)
local ${tensor.type.c} ${tensor.name}_slab[${count}] __attribute__((aligned(16)));
$ local words, shares = types.vector("uint", width * tensor.type.size // 4), (COLUMNS + halo) * runs
$ local passes = index.ceil_div(shares, kernel.group_size)
$ local function each_run()
${unrolled("pass", passes, true)}
    $ kernel:keep_apart(pass)
    $ local number = pass * kernel.group_size + thread
    ${skip_unless(index.less(number, shares))}
    ${let("column", number // runs)}
    ${let("row", number % runs * width)}
    ${let("lead", steps_back and tiling.lead(tensor, run, coords, column, halo) or 0)}
$ end
$ local whole = steps_back and tensor.count.value % width > 0 and tensor.count // width * width
$ if whole then
// The buffer ends within a word. A branch for that in the loop would keep its reads from overlapping.
const uint ${tensor.name}_end = as_uint(${run:read(View.new(tensor, whole + run.index, index.less(whole + run.index, tensor.count), index.TRUE))});
$ end
${words} ${tensor.name}_words[${passes}];
$ each_run()
    $ local declaration, view = "", tensor:at(coords(row, column - halo))
    $ if steps_back then declaration, view = traversal.aligned_read(run, tensor, view.offset - lead) end
    ${declaration}
    const ${words} word = ${run:read_words(view:shifted(run.index))};
    ${tensor.name}_words[${pass}] = ${whole and ("offset == %s ? %s_end : word"):format(whole, tensor.name) or "word"};
${close()}
$ each_run()
    const ${run:c_type(tensor.type)} run = ${run:from_words(("%s_words[%s]"):format(tensor.name, pass), tensor.type)};
    $ local place, beyond = kernel:split_constant(origin + (row - lead) * PITCH + column)
    local ${tensor.type.c} *to = ${tensor.name}_slab + ${text.operand(tostring(place))};
    $ for i = 0, width - 1 do
    to[${beyond + i * PITCH}] = run${width > 1 and (".s%x"):format(i) or ""};
    $ end
${close()}
$ end
barrier(CLK_LOCAL_MEM_FENCE);

$ -- Whole rows go out as one stretch, whose first and last runs may be shared with other slabs.
$ local overhang = halo == 0 and corner % pack.width or index.of(0)
${let("overhang", overhang)}
${shared_loop("number", thread, kernel.group_size, ROWS * COLUMNS // pack.width + math.min(overhang.hi, 1), { unroll = true })}
    $ local start, at, is_own
    $ if halo == 0 then
    ${let("first", number * pack.width - kernel.names.overhang)}
    ${let("place", origin + first)}
    $ local own, before = first + pack.index, overhang.hi
    $ local remaining = (output.dims[across] - coords(0, 0)[across]) * COLUMNS
    ${skip_unless(index.less(first, remaining))}
    $ is_own = index.within(own, ROWS * COLUMNS) & index.less(own, remaining)
    $ start, at = corner + first, coords((own + before * COLUMNS) // COLUMNS - before, (own + before * COLUMNS) % COLUMNS)
    $ else
    ${digits(number, { { "row", ROWS }, { "column", COLUMNS // pack.width, pack.width } })}
    // Each row steps back to where a sector of ${output.name} begins.
    ${let("lead", output:at(coords(row, 0)).offset % halo)}
    ${let("place", origin + row * PITCH + column + halo - lead)}
    $ start, at = output:at(coords(row, column)).offset - lead, coords(row, column - lead + pack.index)
    ${skip_unless(index.less(at[across], output.dims[across]))}
    $ end
    ${kernel:declare("offset", tostring(start), { lo = start.lo, hi = start.hi, multiple = pack.width })}
    $ local held = {}
    $ for _, tensor in ipairs(crossing) do
    $ local access = pack:word_type(tensor.type) or pack:c_type(tensor.type)
    $ held[tensor] = tensor.name .. "_run"
    const ${pack:c_type(tensor.type)} ${held[tensor]} = ${pack:rewrap(("*(local %s *)(%s_slab + %s)"):format(access, tensor.name, place), access, tensor.type, false)};
    $ end
    ${compute(at, held, is_own)}
${close()}
