${unrolled("i", tile.warp_m * tile.warp_n // 32)}
    ${pin}((${gemm.sum_type.c} *)${sums} + i);
    $ if flushes then
    ((float *)acc)[i] += ((float *)${sums})[i];
    $ end
${close()}
