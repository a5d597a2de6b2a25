$ local tile = gemm.tile
${kernel:each_group(group_digits)}
$ local depth, steps = gemm.k, nil
$ if op.depth then
$ local lines
$ lines, depth = op.depth(kernel)
${text.join(lines)}
$ end
$ steps = depth.value == gemm.k.value and STEPS or index.ceil_div(depth, TILE_K)
${let("steps", split.value and steps or index.min(STEPS_PER_SPLIT, steps - split * STEPS_PER_SPLIT))}

${engine.declare(gemm)}
$ local sums_rows = index.equal(first_n, 0)
$ if op.store_row_sum then
float row_sums[${index.ceil_div(tile.m, tile.threads)}] = {0};
$ end
$ for _, operand in ipairs { gemm.a, gemm.b } do
$ if operand.deposits then
${operand.in_registers} ${operand.name}_runs[${operand.passes}];
$ end
$ end
$ if tile.holds_window then

// The rows of A overlap, so all that they cover is fetched once.
${shared_loop("number", thread, tile.threads, gemm.a.rows * gemm.a.runs * gemm.a.pieces, { unroll = 4, scoped = true })}
    ${digits(number, { { "row", gemm.a.rows }, { "run", gemm.a.runs }, { "piece", gemm.a.pieces } })}
    ${let("m", first_m + row)}
    $ local lines, view = op.a(kernel, m, run * gemm.run + piece * (gemm.run // gemm.a.pieces))
    ${text.join(lines)}
    ${engine.copy(gemm, gemm.a, view)}
${close()}
$ end

$ local function fetch(operands, part)
$     return gemm:render("lib/gemm/fetch.cl", { op = op, depth = depth, operands = operands, part = part or false, Pack = Pack })
$ end
$ local function sum_rows()
$     return gemm:render("lib/gemm/row_sums.cl", { sums_rows = sums_rows })
$ end
$ local turns = { streamed = tile.holds_window and { gemm.b } or { gemm.a, gemm.b }, fetch = fetch, sum_rows = op.store_row_sum and sum_rows or false }
${gemm:render(tile.slices and "lib/gemm/woven.cl" or "lib/gemm/turns.cl", turns)}
${engine.finish and engine.finish(gemm) or ""}

$ local function store(pack, row, column, value)
$     local naming_m, has_m = gemm:name_outer("m", row)
$     local naming_n, has_n = gemm:name_outer("n", column)
$     return text.join { naming_m, naming_n, when(has_m & has_n), op.store(pack, m, n, value), close() }
$ end
$ if gemm.has_false_zeros and gemm.sum_type.is_float then
float probe = 0;
${unrolled("i", tile.m * tile.n // tile.threads)}
    probe = fma(((const float *)acc)[i], 0, probe);
${close()}
if (isnan(probe)) {
    // A sum is not finite, perhaps only for having met a zero that pads the weights. Sum again without those.
    $ local function store_anew(pack, row, column)
    $     local opening = loop("place", 0, pack.width)
    $     if gemm.stored_rows then row = row + place else column = column + place end
    $     return text.join { opening, store(pack:single(), row, column), close() }
    $ end
    ${engine.each_result(gemm, store_anew, function(name, count) return loop(name, 0, count, { unroll = 1 }) end)}
    return;
}
$ end
$ if gemm.gathering then
// The results take the place of A's tiles, and go out from there in the order of memory.
barrier(CLK_LOCAL_MEM_FENCE);
local ${gemm.gathering.type.c} *results = (local ${gemm.gathering.type.c} *)a_tiles;
$ end
${engine.each_result(gemm, store, unrolled)}
$ if gemm.gathering then
barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); // another thread may have read what this one overwrites
${op.write_out(kernel)}
$ end
$ if op.store_row_sum then
${unrolled("i", index.ceil_div(tile.m, tile.threads))}
    ${skip_unless(sums_rows & index.less(i * tile.threads + thread, TILE_M))}
    ${text.join(op.store_row_sum(Pack.new(kernel, 1), first_m + i * tile.threads + thread, ("row_sums[%s]"):format(i)))}
${close()}
$ end
