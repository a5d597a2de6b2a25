-- An elementwise kernel whose work-items do not depend on each other. Each takes a run, a row, a square or a weave.
local Kernel = require "lib.kernel"
local Pack = require "lib.pack"
local View = require "lib.view"
local index = require "lib.index"
local numbers = require "lib.numbers"
local places = require "lib.elementwise.places"
local repeats = require "lib.elementwise.repeats"
local squares = require "lib.elementwise.squares"
local straddling = require "lib.elementwise.straddling"
local text = require "lib.text"
local traversal = require "lib.elementwise.traversal"
local weaves = require "lib.elementwise.weaves"

local items = {}

---Whether an output is too large to stay in the caches, so that its lines need not be read before they are written.
---@param program Program
---@param output Tensor
---@return boolean
local function outgrows_caches(program, output)
    local declared = program.declared[output.name]
    return program.target.stream and declared and declared.role == "out"
        and output.count.value * output.type.size >= program:cache_size() or false
end

---Opens a loop over the runs of a row. Unless the output is also read, the last run steps back to be a whole one.
---@param pack Pack
---@param row Part
---@param output Tensor
---@return string
---@return Expr place of the run's elements in the row
local function each_run_of_row(pack, row, output)
    local kernel, declared = pack.kernel, pack.kernel.program.declared[output.name]
    local opening = kernel:loop("along", 0, row.size, { step = pack.length })
    local along, steps_back = kernel.names.along, not declared or declared.role == "out"
    local naming, start = kernel:let("start", steps_back and index.min(along, row.size - pack.length) or along)
    return text.join { opening, naming }, start + pack.index
end

---Computes the items that no edge cuts, without the checks that the others need.
---@param pack Pack
---@param output Tensor
---@param coords Expr[] of an item's first run
---@param dims integer[] along which an item is as long as a run
---@param compute fun(coords: Expr[]): string
---@return string
local function take_whole(pack, output, coords, dims, compute)
    local kernel, is_whole, narrowed = pack.kernel, index.TRUE, text.with(coords, {})
    for _, dim in ipairs(dims) do
        local first, last = coords[dim]:split(pack.element), output.dims[dim] - pack.length
        if first.name and last.value >= 0 then
            is_whole = is_whole & index.less(first, last + 1)
            narrowed[dim] = index.narrowed(first, { hi = last.value }) + (coords[dim] - first)
        end
    end
    return is_whole.always and "" or text.join { kernel:when(is_whole), compute(narrowed), "return;", kernel:close() }
end

---@param program Program
---@param work ElementwiseWork
function items.launch(program, work)
    local target, settings, options = program.target, program.settings, work.options
    local output, crossing, plan = work.tensors[1], work.crossing, traversal.choose(program, work)
    local lanes, weave = plan.run >= work.lanes and work.lanes or 1, plan.weave
    local is_streamed = outgrows_caches(program, output)
    local fills_lines = plan.is_flat or plan.is_square and plan.run * output.type.size >= settings.vector_bytes

    local runs = plan.is_square and plan.run or plan.row and plan.row.size.value // plan.run
        or weave and weave.strands.size.value or 1
    local group_size = target.is_serial and numbers.power_above(numbers.ceil_div(settings.group_size, runs)) or nil
    local kernel = Kernel.new(program, text.with(work.kernel_options, { lanes = lanes, group_size = group_size }))
    local pack, count = Pack.new(kernel, plan.run // lanes), places.volume(plan.parts)
    local each = plan.row and 1 or plan.is_square and plan.run * runs or plan.run
    local period = repeats.choose_period(program, work, plan)
    local opening = period and repeats.each_item(pack, count, period)
        or kernel:each_item { { "first", index.ceil_div(count, each), each } }
    local first = period and kernel.names.in_period or kernel.names.first
    local origin = text.filled(#output.dims, index.of(0))
    local declarations, first_coords, rows
    if plan.straddles then
        declarations, first_coords, rows = places.locate(pack, plan.parts, first, origin, output.labels)
        rows = options.operands and not options.shifts_views and rows or nil
    else
        local own = plan.row and pack:single() or pack
        local coords = places.advance(plan.parts, first + own.index, origin)
        declarations, first_coords = places.name(own, coords, output.labels)
    end

    ---@param view View
    ---@param tensor Tensor
    ---@return View
    local function adjust(view, tensor)
        if plan.is_flat and tensor:is_laid_out_like(output) then
            local position = kernel.names.first + (period and kernel.names.turn * period or 0) + pack.index
            local exists = index.less(position, count)
            view = View.new(tensor, position, exists, exists & view.inside:given(view.guard))
            view.surely_inside = rows and places.inside_both(output, rows, origin)
        elseif rows then
            view = straddling.join(pack, tensor, rows)
        end
        return text.with(view, { is_streamed = tensor == output and is_streamed and fills_lines })
    end

    ---@param coords Expr[]
    ---@return string
    local function compute_item(coords)
        local preparation, held, closing = {}, {}, plan.is_square or plan.row or period
        if weave then
            local reads, strands = weaves.read(pack, work.tensors, weave, coords)
            local loop, dim = kernel:unrolled("strand", weave.strands.size), weave.strands.dim
            local own = text.with(coords, { [dim] = coords[dim] + kernel.names.strand })
            local lines = { reads, loop, work.compute_run(pack, own, strands, adjust), kernel:close() }
            return text.join { lines, weaves.write(pack, output, weave, coords, is_streamed) }
        elseif crossing and plan.is_square then
            preparation[1], held = squares.read(pack, work.tensors, coords, crossing)
            preparation[2] = kernel:unrolled("row", plan.run)
            coords[crossing] = coords[crossing] + kernel.names.row
        elseif plan.row then
            preparation[1], coords[plan.row.dim] = each_run_of_row(pack, plan.row, output)
        elseif rows or period then
            local function at(tensor)
                return adjust(tensor:at(coords), tensor)
            end
            preparation[1] = period and repeats.read_all(pack, work.tensors, at, held, period) or {}
            preparation[2] = rows and straddling.read(pack, work.tensors, rows, at, held) or {}
            preparation[3] = period and repeats.each_turn(pack, output.count, period)
        end
        return text.join { preparation, work.compute_run(pack, coords, held, adjust), closing and kernel:close() }
    end

    local long_dims = weave and { weave.along.dim } or plan.is_square and { crossing, assert(output:innermost()).dim }
    local shortcut = long_dims and target.is_serial and take_whole(pack, output, first_coords, long_dims, compute_item)
    kernel:launch(text.join { opening, declarations } .. "\n\n" .. text.join { shortcut, compute_item(first_coords) })
end

return items
