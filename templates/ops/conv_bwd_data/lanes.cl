$ local pack, w = tile.pack, conv.w
$ local channels = { { "ic", IC_TILES, IC_TILE } }
$ local pixels = text.concat(conv:digits("i", conv.outer_axes), {
$     { "phase", index.min(w.stride, w.input) }, { "column", WIDTH_BLOCKS, WIDTH_BLOCK } })
$ -- Sub-groups that share staged pixels must be neighbours; otherwise neighbours share weights.
${each_item(text.concat({ { "mb", MB }, { "g", conv.G } }, is_staged and pixels or channels, is_staged and channels or pixels))}

${is_staged and tile:stage_locally() or ""}
${tile:declare()}
$ local function dy(row, word) return input:at(kernel, { oc = oc + word * per_word, ow = ow + row }):as_word() end
$ local function weight(block, word)
$     local channel = few_channels and block or ic + block * tile.lanes + pack.index
$     return weights:at(kernel, { ic = channel, oc = oc + word * per_word }):as_word()
$ end
$ local function multiply(count)
$     local operands = { a = dy, b = weight }
$     return few_channels and tile:multiply_lanewise(operands) or tile:mmad(count, operands)
$ end
$ local unroll = tile.is_sub_group and 1 or nil -- copies of so long a body only slow the build
$ for _, axis in ipairs(conv.outer_axes) do
${conv.loop_over_reaching(kernel, axis, unroll)}
$ end
    ${conv.loop_over_taps(kernel, w, phase, unroll)}
        ${let("ow", column + conv.output_of(w, phase, kw))}
        $ local tail = words % chunk_words
        $ local whole = tail == 0 and conv.OC or index.round_up(conv.OC, per_word) // OC_CHUNK * OC_CHUNK
        $ if whole.value > 0 then
        ${loop("oc", 0, whole, { step = OC_CHUNK, scoped = tail > 0, unroll = 1 })}
            ${multiply(chunk_words)}
        ${close()}
        $ end
        $ if tail > 0 then
        ${loop("oc", whole, conv.OC, { step = OC_CHUNK, scoped = whole.value > 0 })}
            ${multiply(tail)}
        ${close()}
        $ end
    ${close()}
$ for _ in ipairs(conv.outer_axes) do
${close()}
$ end

$ if conv.unbundled and tile.type.is_float then
${pack:c_type(tile.type)} probe = 0;
${unrolled("i", tile.blocks * tile.rows)}
    probe += acc[${i // tile.rows}][${i % tile.rows}] * 0.0f;
${close()}
if (any(isnan(probe))) {
    // A sum is not finite, perhaps only for having met a zero that pads the weights. Sum again without those.
    $ local first_ic = ic
    ${loop("row", 0, tile.rows)}
        ${conv.enter(kernel, "i", w, (column + row) * w.stride + phase)}
        ${loop("channel", first_ic, index.min(first_ic + IC_TILE, result:written_channels()))}
            ${text.join(result:store_plain_sum(pack:single(), channel))}
        ${close()}
    ${close()}
    $ kernel.names.ic = first_ic
    return;
}
$ end
${unrolled("row", tile.rows, true)}
    ${conv.enter(kernel, "i", w, (column + row) * w.stride + phase)}
    $ if few_channels then
    ${unrolled("ic", IC)}
        const ${tile.type.c} sum = ${tile:sum_lanes(("acc[%s][%s]"):format(ic, row))};
        ${when(index.equal(pack.lane, 0))}
            ${result:store(pack:single(), {}, "sum", tile.type)}
        ${close()}
    ${close()}
    $ else
    $ local stored, sums = tile:row_of_sums(row)
    ${unrolled("block", tile.blocks * tile.lanes // stored.length)}
        ${result:store(stored, { ic = ic + block * stored.length + stored.index }, sums(block), tile.type)}
    ${close()}
    $ end
${close()}
