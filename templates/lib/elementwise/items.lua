-- An elementwise kernel whose work-items do not depend on each other. Each takes a run, a row or a square.
local Kernel = require "lib.kernel"
local Pack = require "lib.pack"
local View = require "lib.view"
local index = require "lib.index"
local numbers = require "lib.numbers"
local squares = require "lib.elementwise.squares"
local text = require "lib.text"
local traversal = require "lib.elementwise.traversal"

local items = {}

local LONG_ROW_RUNS = 32 -- from which most neighbouring items keep within a row

---@param parts Part[]
---@return Expr
local function volume(parts)
    return index.product(text.map(parts, function(part)
        return part.size
    end))
end

---Names each coordinate, keeping the part that differs within the item outside the name, where the pack can see it.
---@param pack Pack
---@param output Tensor
---@param plan Traversal
---@return Lines
---@return Expr[]
local function name_coordinates(pack, output, plan)
    local kernel, parts, lines, place = pack.kernel, plan.parts, {}, index.of(1)
    local coords = text.map(output.dims, function()
        return index.of(0)
    end)
    local position, last = kernel.names.first + pack.index, #parts
    if plan.straddles then -- the long division is done once for the run, and short ones for its elements
        local inner = parts[last]
        coords[inner.dim] = (kernel.names.column + pack.index % inner.size) % inner.size
        position, last = kernel.names.row + (kernel.names.column + pack.index) // inner.size, last - 1
    end
    for i = last, 1, -1 do
        local part, digit = parts[i], position // place
        coords[part.dim] = (i > 1 and digit % part.size or digit) * part.unit + coords[part.dim]
        place = part.size * place
    end
    for dim, coord in ipairs(coords) do
        local shared = coord:split(pack.element):split(pack.lane)
        local declaration, variable = kernel:let(output.labels[dim], shared)
        lines[#lines + 1], coords[dim] = declaration, variable + (coord - shared)
    end
    return lines, coords
end

---Whether an output is too large to stay in the caches, so that its lines need not be read before they are written.
---@param program Program
---@param output Tensor
---@param plan Traversal
---@return boolean
local function is_streamed(program, output, plan)
    local settings, declared = program.settings, program.declared[output.name]
    local fills_lines = plan.is_flat or plan.is_square and plan.run * output.type.size >= settings.vector_bytes
    return program.target.stream and declared and declared.role == "out" and fills_lines
        and output.count.value * output.type.size >= settings.compute_units * settings.cache_bytes or false
end

---Whether an operand is gathered from another place for each element of one of the output's rows.
---@param tensors Tensor[] the output first
---@return boolean
local function varies_along_rows(tensors)
    for _, tensor in ipairs(tensors) do
        if tensor.padded[assert(tensors[1]:innermost()).dim] and not tensor:is_laid_out_like(tensors[1]) then
            return true
        end
    end
    return false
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

---@param program Program
---@param work ElementwiseWork
function items.launch(program, work)
    local target, settings, options = program.target, program.settings, work.options
    local output, crossing, width, lanes = work.tensors[1], work.crossing, work.width, work.lanes
    local plan = traversal.plan(output, {
        run = width * lanes,
        crossing = crossing,
        -- Narrower runs are gathered as fast as memory supplies them.
        may_turn_squares = work.may_hold and width >= 8 and not target.prefers_aligned,
        is_cut_into_blocks = target.prefers_aligned and traversal.is_cut_into_blocks(output, work.tensors),
        one_dim = options.one_dim,
        prefers_aligned = target.prefers_aligned,
        is_serial = target.is_serial and options.operands ~= nil,
        fewest_rows = settings.parallel_items,
    })
    lanes = plan.run >= lanes and lanes or 1

    local runs = plan.is_square and plan.run or plan.row and plan.row.size.value // plan.run or 1
    local group_size = target.is_serial and numbers.power_above(numbers.ceil_div(settings.group_size, runs)) or nil
    local kernel = Kernel.new(program, text.with(work.kernel_options, { lanes = lanes, group_size = group_size }))
    local pack, count = Pack.new(kernel, plan.run // lanes), volume(plan.parts)
    local each = plan.row and 1 or plan.run * runs
    local opening = kernel:each_item { { "first", index.ceil_div(count, each), each } }
    local position = kernel.names.first + pack.index
    local inner = plan.straddles and plan.parts[#plan.parts].size
    if inner then
        local digits = { { "row", count // inner }, { "column", inner } }
        opening = text.join { opening, kernel:digits(kernel.names.first, digits) }
    end
    local declarations, first_coords = name_coordinates(plan.row and pack:single() or pack, output, plan)

    ---@param view View
    ---@param tensor Tensor
    ---@param is_within_row? boolean and so within the output
    ---@return View
    local function adjust(view, tensor, is_within_row)
        if plan.is_flat and tensor:is_laid_out_like(output) then
            local exists = is_within_row and index.TRUE or index.less(position, count)
            view = View.new(tensor, position, exists, exists & view.inside:given(view.guard))
        elseif is_within_row and tensor.tag then
            view = text.with(view, { room = tensor.count - view.offset:split(pack.element) })
        end
        return text.with(view, { is_streamed = tensor == output and is_streamed(program, output, plan) })
    end

    ---@param coords Expr[]
    ---@param is_within_row? boolean
    ---@return string
    local function compute_item(coords, is_within_row)
        local preparation, held = {}, {}
        if crossing and plan.is_square then
            preparation[1], held = squares.read(pack, work.tensors, coords, crossing)
            preparation[2] = kernel:unrolled("row", plan.run)
            coords[crossing] = coords[crossing] + kernel.names.row
        elseif plan.row then
            preparation[1], coords[plan.row.dim] = each_run_of_row(pack, plan.row, output)
        end
        local statements = work.compute_run(pack, coords, held, function(view, tensor)
            return adjust(view, tensor, is_within_row)
        end)
        return text.join { preparation, statements, #preparation > 0 and kernel:close() }
    end

    local shortcut = ""
    if crossing and plan.is_square and target.is_serial then
        shortcut = squares.take_whole(pack, output, first_coords, crossing, compute_item)
    elseif inner and inner.value >= LONG_ROW_RUNS * plan.run and varies_along_rows(work.tensors) then
        local within_row = kernel:when(index.less(kernel.names.column, inner - (plan.run - 1)))
        local naming, coords = name_coordinates(pack, output, plan)
        shortcut = text.join { within_row, naming, compute_item(coords, true), "return;", kernel:close() }
    end
    kernel:launch(text.join { opening, declarations } .. "\n\n" .. text.join { shortcut, compute_item(first_coords) })
end

return items
