${unrolled("i", index.ceil_div(tile.m, tile.threads))}
    ${skip_unless(sums_rows & index.less(i * tile.threads + thread, TILE_M))}
    ${loop("k", 0, TILE_K, { unroll = 8 })}
        ${engine.add_element_of_a(gemm, ("row_sums[%s]"):format(i), i * tile.threads + thread, k)}
    ${close()}
${close()}
