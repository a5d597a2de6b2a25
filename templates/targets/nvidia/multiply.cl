$ -- One slice of a step: a warp loads its fragments, and multiplies them or those of the slice before.
$ local rows, columns, splits = tile.warp_m // 16, tile.warp_n // 16, is_precise and to_tf32
$ local function at(operand, down, across) return address(gemm, operand, { step = step, row = down, run = across }) end
$ local finding, shift, first_column = gemm:find_slice(slice * (2 * gemm.run), 2 * gemm.run)
$ local per_tap = tile.tap_blocks
${text.join(finding)}
${declare_fragments(gemm, { a = rows, b = not gemm.slide and columns or nil })}
$ for _, operand in ipairs { gemm.a, gemm.b } do
$ local is_a = operand == gemm.a
$ if is_a and tile.turns_a then
${turn_a(gemm)}
$ else
${unrolled("i", is_a and rows or columns, true)}
    $ local first, depth, held, block = (is_a and warp_m or warp_n) + i * 16, slice, i, nil
    $ if gemm.slide and not is_a then
    $ first, depth, held = warp_n + i % per_tap * 16, slice + i // per_tap, slice * per_tap + i
    ${skip_unless(index.at_least(i, index.min(slice, 1) * (columns - per_tap)))}
    $ end
    $ if not tile.interleaves then
    $ -- The four matrices go down then across for A, across then down for B; transposing swaps the two.
    $ local down, across = lane % 16, lane // 16
    $ if is_a ~= operand.is_k_major then down, across = lane // 16 * 8 + lane % 8, lane // 8 % 2 end
    ${let("row", (operand.is_k_major and first + (is_a and shift or 0) or depth * 16) + down)}
    ${let("run", (not operand.is_k_major and first // 8 or is_a and first_column // gemm.run or slice * 2) + across)}
    $ block = ("%s(%s)"):format(load_matrices(operand), at(operand, row, run))
    $ else
    ${let("row", depth * 8 + lane % 4 * 2)}
    ${let("run", first // 4 + lane // 8)}
    const uint2 even = ((const local uint2 *)${at(operand, row, run)})[${lane // 4 % 2}];
    const uint2 odd = ((const local uint2 *)${at(operand, row + 1, run)})[${lane // 4 % 2}];
    $ block = is_a and "(uint4)(even, odd)" or "(uint4)(even.x, odd.x, even.y, odd.y)"
    $ end
    $ if splits then
    const uint4 block = ${block};
    ${operand.name}_blocks[${held}] = ${to_tf32}(block);
    ${operand.name}_low[${held}] = as_uint4(as_float4(block) - as_float4(${operand.name}_blocks[${held}]));
    $ else
    ${operand.name}_blocks[${held}] = ${to_tf32 and ("%s(%s)"):format(to_tf32, block) or block};
    $ end
${close()}
$ end
$ end
$ local taps = gemm.slide and " + " .. tostring(slice * per_tap) or ""
$ if splits then
// An f32 product from three of tf32; the fourth, low by low, is below f32's own precision.
${multiply}(step_sums, a_low, b_blocks${taps});
${multiply}(step_sums, a_blocks, b_low${taps});
$ end
$ if tile.lags then
${multiply}(acc, a_due, b_due);
${unrolled("i", rows)}
    a_due[${i}] = a_blocks[${i}];
${close()}
${unrolled("i", columns)}
    b_due[${i}] = b_blocks[${i}${taps}];
${close()}
$ else
${multiply}(${is_precise and "step_sums" or "acc"}, a_blocks, b_blocks${taps});
$ end
