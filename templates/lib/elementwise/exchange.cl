// A work-group takes a tile of ${output.name}, and threads share its stretches of consecutive elements by runs.
${tile:name_corner()}
$ local written, width = tile.written, pack.width
$ local runs = index.ceil_div(written.length + (tile.has_halo and 0 or math.max(tile.sector - tile.alignment, 0)), width)
$ local start, has_run, is_own
$ local function each_run(declare)
$ local opening, is_busy, passes = tile:each_run(runs, written.count)
${declare and declare(passes) or ""}
${opening}
    $ start = written:start_of(stretch)
    $ if tile.sector > 1 then
    // Each stretch steps back to where a sector of ${output.name} begins.
    $ end
    ${let("lead", tile:offset_of(output, start) % tile.sector)}
    ${let("place", run * width - lead)}
    ${tile:name_offset(tile:offset_of(output, start) + place, width)}
    $ local exists, before, left = written:locate(tile.corner, start)
    $ local lowest, limit = tile.has_halo and 0 - before or index.of(0), tile.has_halo and left or index.min(written.length, left)
    $ has_run = is_busy & exists & index.at_least(place + (width - 1), lowest) & index.less(place, limit)
    $ local is_whole = (place - lowest).multiple % width == 0 and (limit - place).multiple % width == 0
    $ is_own = is_whole and index.TRUE or index.at_least(place + pack.index, lowest) & index.less(place + pack.index, limit)
$ end

$ for _, tensor in ipairs(alike) do
$ each_run(function(passes) return ("%s %s_runs[%s];"):format(pack:packed_type(tensor.type), tensor.name, passes) end)
    $ -- Whole runs are quicker, unless other work-groups write what is not this one's.
    $ local may_read = tensor.name == output.name and is_own or index.less(offset + pack.index, tensor.count)
    $ local view = View.new(tensor, offset + pack.index, has_run & (is_own.always and is_own or may_read), index.TRUE)
    ${tensor.name}_runs[${pass}] = ${pack:read_packed(view)};
${close()}

$ end
$ for _, operand in ipairs(held) do
${operand:fetch()}

$ end
barrier(CLK_LOCAL_MEM_FENCE);

$ each_run()
    ${skip_unless(has_run)}
    $ local naming, within, rows = tile:locate_run(pack, start, place)
    ${text.join(naming)}
    $ local values = {}
    $ for _, operand in ipairs(held) do
    $ local taking
    $ taking, values[operand.tensor] = operand:take(pack, within, rows)
    ${taking}
    $ end
    $ for _, tensor in ipairs(alike) do
    $ values[tensor] = pack:unpacked(("%s_runs[%s]"):format(tensor.name, pass), tensor.type)
    $ end
    $ local corner = places.shifted(tile.corner, tile.halo, -1)
    $ local function adjust(view, tensor)
    $     local flat = View.new(tensor, offset + pack.index, is_own, is_own & view.inside:given(view.guard))
    $     flat.surely_inside = rows and places.inside_both(output, rows, corner)
    $     return tensor:is_laid_out_like(output) and flat or view
    $ end
    ${compute_run(pack, places.shifted(corner, within), values, adjust)}
${close()}
