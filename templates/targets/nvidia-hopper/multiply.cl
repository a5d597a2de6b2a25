$ local finding, shift, column = gemm:find_slice(first, slice_length)
${text.join(finding)}
$ if tile.turns_a then
uint4 a_blocks[${tile.warp_m // 16}];
${turn_a(gemm)}
$ if to_tf32 then
${unrolled("i", tile.warp_m // 16, true)}
    a_blocks[${i}] = ${to_tf32}(a_blocks[${i}]);
${close()}
$ end
${begin_products}
$ end
${unrolled("i", tile.warp_m // 16)}
    $ local from_a = tile.turns_a and ("a_blocks[%s]"):format(i) or operand_at(a, planes.a, group_m + i * 64 + shift, column)
    $ local from_b = operand_at(b, planes.b, warp_n, first)
    ${product}(${tile.is_precise and "step_sums" or "acc"}[${i}][0], ${from_a}, ${from_b}, ${adds});
${close()}
