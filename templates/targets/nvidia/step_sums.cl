// Tensor cores truncate as they add, so each step starts from zero and joins the sums by ordinary additions.
float step_sums[${tile.warp_m // 16}][${tile.warp_n // 8}][4] = {{{0}}};
