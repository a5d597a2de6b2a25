${gemm.sum_type.c} acc[${tile.warp_m // 16}][${tile.warp_n // 8}][4] = {{{0}}};
$ if tile.lags then
// Fragments are multiplied a slice after they are loaded, so a warp has work while it waits for the next.
uint4 a_due[${tile.warp_m // 16}] = {0}, b_due[${tile.warp_n // 16}] = {0};
$ end
${let("lane", thread % 32)}
${digits(thread // 32, { { "warp_m", tile.m // tile.warp_m, tile.warp_m }, { "warp_n", tile.n // tile.warp_n, tile.warp_n // gemm.n_strands } })}
