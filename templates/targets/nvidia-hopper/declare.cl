${gemm.sum_type.c} acc[${tile.warp_m // 16}][${tile.warp_n // 8}][4] = {{{0}}};
$ if tile.is_precise then
${gemm:render "targets/nvidia/step_sums.cl"}
$ end
${let("lane", thread % 32)}
${kernel:declare("warp_group", ("%s(%s)"):format(uniform, thread // 128), { lo = 0, hi = tile.threads // 128 - 1 })}
${digits(warp_group, { { "group_m", tile.m // (tile.warp_m * 4), tile.warp_m * 4 }, { "warp_n", tile.n // tile.warp_n, tile.warp_n } })}
${let("warp_m", group_m + thread // 32 % 4 * (tile.row_run > 1 and tile.warp_m or 16))}
