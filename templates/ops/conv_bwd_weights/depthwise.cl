$ local vector, taps = pack:c_type(f32), conv:volume("k", held)
$ local outer = text.concat({ { "split", SPLITS } }, conv:digits("k", spread))
$ if is_coalesced then
${kernel:each_group(text.concat(outer, { { "first_g", index.ceil_div(runs, runs_in_group), runs_in_group * pack.length } }))}
${let("member", thread // runs_in_group)}
${let("run", thread % runs_in_group)}
${let("g", first_g + run * pack.length)}
local ${vector} shares[${sums}][MEMBERS][${runs_in_group}];
$ else
${each_item(text.concat(outer, { { "g", runs, pack.length } }))}
$ end
$ local channels = { g = g + pack.index, ic = 0, oc = 0 }

${vector} acc[${taps}] = {0};
$ if gradients.bias_sums then
${vector} bias_acc = 0;
$ end

$ if is_coalesced then
${shared_loop("piece", split * MEMBERS + member, SPLITS * MEMBERS, pieces, { scoped = true })}
$ else
${loop("piece", split * PIECES_PER_SPLIT, index.min((split + 1) * PIECES_PER_SPLIT, pieces))}
$ end
    $ local batch = { images > 1 and { "first_mb", MB // images, images } or { "mb", MB } }
    $ -- On a GPU neighbouring members take blocks one above the other, whose reads overlap most.
    $ local places = text.with(rows, {})
    $ table.insert(places, is_coalesced and math.max(#rows, 1) or #rows + 1, { "ow", pieces_in_row, WIDTH_BLOCK })
    ${digits(piece, text.concat(batch, places, { { "image", images } }))}
    ${images > 1 and let("mb", first_mb + image) or ""}
    ${loop("ow", ow, ow + WIDTH_BLOCKS // pieces_in_row * WIDTH_BLOCK, { step = WIDTH_BLOCK })}
    $ local declaration, nearby = pack:pointer("dy_at", diff_dst:at(kernel, channels))
    ${declaration}
    $ local function dy(column) return (h and "dy[level][%d]" or "dy%d"):format(column) end
    $ if h then
    ${vector} dy[HEIGHT_BLOCK][WIDTH_BLOCK];
    $ end
    ${unrolled("level", HEIGHT_BLOCK)}
    $ for column = 0, WIDTH_BLOCK.value - 1 do
    $ local view = nearby(diff_dst:at(kernel, text.with(channels, { oh = h and oh + level or nil, ow = ow + column })))
    ${h and ("%s = %s;"):format(dy(column), pack:read(view, f32)) or pack:load(dy(column), view, f32)}
    $ end
    $ if gradients.bias_sums then
    bias_acc += ${text.join(text.times(WIDTH_BLOCK.value, dy), " + ")};
    $ end
    ${close()}
    $ local width_taps = #held > 0 and conv.w.kernel or index.of(1)
    $ local held_rows = { table.unpack(held, 1, #held - 1) }
    ${unrolled("row", conv:volume("k", held_rows) + (h and (HEIGHT_BLOCK - 1) * h.stride or 0))}
        ${#held_rows > 0 and not h and digits(row, conv:digits("k", held_rows)) or ""}
        $ for _, axis in ipairs(conv.outer_axes) do
        ${let("i" .. axis.name, conv.input_of(axis, kernel.names["o" .. axis.name], axis == h and row or kernel.names["k" .. axis.name]))}
        ${program.target.is_serial and skip_unless(index.within(kernel.names["i" .. axis.name], axis.input)) or ""}
        $ end
        ${let("iw", conv.input_of(conv.w, ow, #held > 0 and 0 or kw))}
        $ declaration, nearby = pack:pointer("x_at", src:at(kernel, channels))
        ${declaration}
        $ local is_loaded = {}
        $ local function load_x(shift)
        ${not is_loaded[shift] and pack:load("x" .. shift, nearby(src:at(kernel, text.with(channels, { iw = iw + shift }))), f32) or ""}
        $     is_loaded[shift] = true
        $ end
        $ local function each_product(take)
        $     for column = 0, WIDTH_BLOCK.value - 1 do
        $         for tap = 0, width_taps.value - 1 do take(column * conv.w.stride.value + tap * conv.w.spacing.value, column, tap) end
        $     end
        $ end
        $ if h then each_product(load_x) end
        ${unrolled("level", HEIGHT_BLOCK)}
            $ if h then
            ${conv.enter(kernel, "k", h, row - level * h.stride)}
            ${skip_unless(index.less(oh + level, h.output))}
            $ end
            $ each_product(function(shift, column, tap)
            $ load_x(shift)
            ${pack:accumulate(("acc[%s]"):format((h and kh or row) * width_taps + tap), "x" .. shift, dy(column), f32)}
            $ end)
        ${close()}
    ${close()}
    ${close()}
${close()}

$ local function total(position, own)
$     if not is_coalesced then return own end
    ${vector} sum = 0;
    ${loop("i", 0, MEMBERS)}
        sum += shares[${position}][${i}][${run}];
    ${close()}
$     return "sum"
$ end
$ local owns_bias = index.TRUE
$ if is_coalesced then
$ owns_bias = index.equal(member, MEMBERS - 1)
${unrolled("tap", taps)}
    shares[${tap}][${member}][${run}] = acc[${tap}];
${close()}
$ if gradients.bias_sums then
shares[${taps}][${member}][${run}] = bias_acc;
$ end
barrier(CLK_LOCAL_MEM_FENCE);

${shared_loop("tap", member, MEMBERS, taps, { scoped = true })}
$ else
${unrolled("tap", taps, true)}
$ end
    ${#held > 0 and digits(tap, conv:digits("k", held)) or ""}
    $ local weight_sum = total(tap, ("acc[%s]"):format(tap))
    ${gradients:store_weights(pack, channels, weight_sum)}
${close()}
$ if gradients.bias_sums then
$ for _, axis in ipairs(spread) do owns_bias = owns_bias & index.equal(kernel.names["k" .. axis.name], 0) end
${when(owns_bias)}
    $ local bias_sum = total(taps, "bias_acc")
    ${gradients:store_bias(pack, channels.g, 0, bias_sum)}
${close()}
$ end
