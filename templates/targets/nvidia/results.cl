$ local run, rows = column_run, gemm.stored_rows and pack.width or 1
$ -- A lane holds two rows by two columns of each 16 x 8 block. This is where one of a run of columns is among those.
$ local function register_of(place)
$     local block, within = place // 2, place % 2
$     if tile.interleaves then block, within = within, block end
$     return block * 4 + within
$ end
${each("i", tile.warp_m // 8 // rows)}
    ${each("j", tile.warp_n // (4 * run))}
        $ local start, first = warp_n + j * (4 * run), j * (run * 2)
        $ if tile.tap_blocks then start = warp_n + j // tile.tap_blocks * gemm.b.extent + j % tile.tap_blocks * 16 end
        $ local column = start + (trade and lane % 2 * 8 + lane % 4 // 2 * 4 or lane % 4 * run)
        $ if gemm.stored_rows then
        ${each("side", run)}
        $ column, first = column + side, first + register_of(side)
        $ end
        $ local sums = text.times(pack.width, function(place)
        $     return ("pairs[%d]"):format(gemm.stored_rows and place // 2 * tile.warp_n // 2 + place % 2 * 2 or register_of(place))
        $ end)
        $ if tile.deals then
        $ local is_swapped = j % (gemm.b.extent // 16) % 2
        $ sums = text.times(4, function(place) return ("pairs[%s]"):format(place // 2 * 4 + (is_swapped + place) % 2) end)
        $ end
        $ local own = ("(%s)(%s)"):format(pack:c_type(gemm.sum_type), text.join(sums, ", "))
        const ${gemm.sum_type.c} *pairs = (const ${gemm.sum_type.c} *)acc[${i * rows // 2}] + ${first + i * rows % 2 * 2};
        const ${pack:c_type(gemm.sum_type)} sums = ${trade and ("%s(%s, %s)"):format(trade, own, lane % 2) or own};
        ${store(pack, warp_m + row_of(tile, i * rows, lane // 4), column, "sums")}
        ${gemm.stored_rows and close() or ""}
    ${close()}
${close()}
