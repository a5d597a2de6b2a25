${each_item { { "mb", MB }, { "block_h", HEIGHT_BLOCKS }, { "block_w", WIDTH_BLOCKS }, { "g", runs, pack.length } }}
$ local function of_run(changes) return text.with(changes, { g = g + pack.index, ic = 0, oc = 0 }) end
$ -- A word for each channel, of the four rows that `view_of` gives; zeros for those past the block's reach.
$ local function by_channel(word, view_of)
$     local names = text.times(4, function(i) return 4 * word + i < rows.count and ("as_uint(row%d)"):format(i) or "0" end)
$     for i = 0, math.min(rows.count - 4 * word, 4) - 1 do
    ${pack:load("row" .. i, view_of(4 * word + i))}
$     end
$     return ("%s((uint4)(%s))"):format(transpose, text.join(names, ", "))
$ end
${let("oh", block_h * (HEIGHT_BLOCK // h.stride) + rows.first)}
${let("ow", block_w * (WIDTH_BLOCK // w.stride) + columns.first)}
$ local words = (rows.count + 3) // 4

// Each word has one channel of up to four rows.
uint4 dy[${words}][${columns.count}];
$ local declaration, nearby = pack:pointer("dy_at", input:at(kernel, of_run {}))
${declaration}
$ for word = 0, words - 1 do
${unrolled("column", columns.count, true)}
    $ local turned = by_channel(word, function(row) return nearby(input:at(kernel, of_run { oh = oh + row, ow = ow + column })) end)
    dy[${word}][${column}] = ${turned};
${close()}
$ end

${unrolled("row", HEIGHT_BLOCK)}
    int4 acc[WIDTH_BLOCK] = {0};
    $ for word = 0, words - 1 do
    ${unrolled("kw", w.kernel, true)}
        $ local turned = by_channel(word, function(own) return weights:at(kernel, of_run { kh = row + h.pad - (rows.first + own) * h.stride }) end)
        const uint4 taps = ${turned};
        ${unrolled("column", WIDTH_BLOCK)}
            ${let("reach", column + w.pad - kw * w.spacing - columns.first * w.stride + (w.stride - 1))}
            ${skip_unless(index.equal(reach % w.stride, w.stride - 1))}
            acc[${column}] = ${dot}(dy[${word}][${reach // w.stride}], taps, acc[${column}]);
        ${close()}
    ${close()}
    $ end
    ${conv.enter(kernel, "i", h, block_h * HEIGHT_BLOCK + row)}
    ${unrolled("column", WIDTH_BLOCK)}
        ${conv.enter(kernel, "i", w, block_w * WIDTH_BLOCK + column)}
        ${result:store(pack, of_run {}, ("acc[%s]"):format(column), sum_type)}
    ${close()}
${close()}
