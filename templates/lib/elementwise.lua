-- The elementwise skeleton: a launch in which each item computes one run of an output, padding included.
local Kernel = require "lib.kernel"
local Pack = require "lib.pack"
local View = require "lib.view"
local index = require "lib.index"
local merge = require "lib.elementwise.merge"
local numbers = require "lib.numbers"
local squares = require "lib.elementwise.squares"
local text = require "lib.text"
local traversal = require "lib.elementwise.traversal"

local elementwise = {}

---Where a value is being computed.
---@class Site
---@field kernel Kernel
---@field pack Pack
---@field coords Expr[] of the output; of its merged dimensions where the launch lists its operands
---@field at fun(tensor: Tensor): View an operand, or the output, at this place

---@class ElementwiseOptions
---@field suffix? string
---@field summary string
---@field output Tensor
---@field operands? Tensor[] all that is read, broadcast to the output; lets dimensions merge
---@field width? integer components for each work-item, at most
---@field lanes? integer work-items that share a run, at most; a sub-group by default, where the target has those
---@field one_dim? boolean a run stays within the output's innermost dimension
---@field shifts_views? boolean it reads past an operand's place, so no operand may be fetched ahead
---@field compute fun(site: Site): Lines, string, DataType statements, then the result and its type

---The widest vector in which no large tensor needs more than the target's best access.
---@param program Program
---@param tensors Tensor[] the output first
---@return integer
function elementwise.natural_width(program, tensors)
    local size = 1
    for _, tensor in ipairs(tensors) do
        if tensor.count.value * 8 >= tensors[1].count.value then
            size = math.max(size, tensor.type.size)
        end
    end
    local bytes = program.settings.vector_bytes
    if size == 1 and program.target.prefers_aligned and traversal.crossing_dim(tensors[1], tensors) then
        bytes = bytes // 2 -- a square of 16 x 16 would not fit in registers
    end
    return math.min(bytes // size, program.target.block_read and 8 or 16)
end

---Names each coordinate, keeping the part that differs within the item outside the name, where the pack can see it.
---@param pack Pack
---@param output Tensor
---@param parts Part[]
---@return Lines
---@return Expr[]
local function name_coordinates(pack, output, parts)
    local kernel, lines, place = pack.kernel, {}, index.of(1)
    local coords = text.map(output.dims, function()
        return index.of(0)
    end)
    for i = #parts, 1, -1 do
        local part = parts[i]
        local digit = (kernel.names.first + pack.index) // place
        coords[part.dim] = (i > 1 and digit % part.size or digit) * part.unit + coords[part.dim]
        place = part.size * place
    end
    for dim, coord in ipairs(coords) do
        local shared = coord:split(pack.element):split(pack.lane)
        local declaration, variable = kernel:let(output.labels[dim], shared)
        lines[dim], coords[dim] = declaration, variable + (coord - shared)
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
---@param options ElementwiseOptions
function elementwise.launch(program, options)
    if options.output.count.value == 0 then
        return
    end
    local target, settings = program.target, program.settings
    local tensors = text.concat({ options.output }, options.operands or {})
    local merged = options.operands and merge(tensors) or tensors
    local output = merged[1]
    local lanes = options.lanes or (target.block_read and settings.lanes or 1)
    local width = options.width or elementwise.natural_width(program, tensors)
    local crossing = width * lanes > 1 and traversal.crossing_dim(output, merged) or nil
    local plan = traversal.plan(output, {
        run = width * lanes,
        crossing = crossing,
        -- Narrower runs are gathered as fast as memory supplies them.
        squares = lanes == 1 and width >= 8 and not options.shifts_views and squares.tile(program, output, width) or nil,
        one_dim = options.one_dim,
        prefers_aligned = target.prefers_aligned,
        fewest_rows = target.is_serial and options.operands and settings.parallel_items or nil,
    })
    lanes = plan.run >= lanes and lanes or 1

    local runs = plan.is_square and plan.run or plan.row and plan.row.size.value // plan.run or 1
    local kernel = Kernel.new(program, {
        suffix = options.suffix,
        summary = options.summary,
        lanes = lanes,
        group_size = target.is_serial and numbers.power_above(numbers.ceil_div(settings.group_size, runs)) or nil,
    })
    local pack = Pack.new(kernel, plan.run // lanes)
    local count = index.product(text.map(plan.parts, function(part)
        return part.size
    end))
    local each = plan.row and 1 or plan.run * runs
    local opening = kernel:each_item { { "first", index.ceil_div(count, each), each } }
    local position = kernel.names.first + pack.index
    local declarations, first_coords = name_coordinates(plan.row and pack:single() or pack, output, plan.parts)

    ---@param coords Expr[]
    ---@return string
    local function compute_item(coords)
        local preparation, arrays = {}, {}
        if crossing and plan.is_square then
            preparation[1], arrays = squares.read(pack, merged, coords, crossing)
            preparation[2] = kernel:unrolled("row", plan.run)
            coords[crossing] = coords[crossing] + kernel.names.row
        elseif plan.row then
            preparation[1], coords[plan.row.dim] = each_run_of_row(pack, plan.row, output)
        end

        ---@param tensor Tensor
        local function at(tensor)
            for i, original in ipairs(tensors) do
                tensor = original == tensor and merged[i] or tensor
            end
            local view = tensor:at(coords)
            if arrays[tensor] then
                return text.with(view, { held = arrays[tensor] .. "[row]" })
            elseif plan.is_flat and tensor:is_laid_out_like(output) then
                local exists = index.less(position, count)
                return View.new(tensor, position, exists, exists & view.inside:given(view.guard))
            end
            return view
        end
        local lines, value, value_type = options.compute { kernel = kernel, pack = pack, coords = coords, at = at }
        local to = text.with(at(options.output), { is_streamed = is_streamed(program, output, plan) })
        return text.join { preparation, lines, pack:write(to, value, value_type), #preparation > 0 and kernel:close() }
    end

    local shortcut = ""
    if crossing and plan.is_square and target.is_serial then
        shortcut = squares.take_whole(pack, output, first_coords, crossing, compute_item)
    end
    kernel:launch(text.join { opening, declarations } .. "\n\n" .. text.join { shortcut, compute_item(first_coords) })
end

---A launch that copies a tensor into another layout or type.
---@param program Program
---@param source Tensor
---@param output Tensor
---@param suffix string
---@param summary string
function elementwise.copy(program, source, output, suffix, summary)
    elementwise.launch(program, {
        suffix = suffix,
        summary = summary,
        output = output,
        operands = { source },
        compute = function(site)
            return site.pack:load("value", site.at(source)), "value", source.type
        end,
    })
end

return elementwise
