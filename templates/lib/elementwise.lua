-- The elementwise skeleton: a launch in which each item computes one run of an output, padding included.
local exchange = require "lib.elementwise.exchange"
local items = require "lib.elementwise.items"
local merge = require "lib.elementwise.merge"
local text = require "lib.text"
local traversal = require "lib.elementwise.traversal"

local elementwise = {}

---@type table<string, Choices>
elementwise.PARAMS = text.with(exchange.PARAMS, { width = { 1, 2, 4, 8, 16 } })

---Where a value is being computed.
---@class Site
---@field kernel Kernel
---@field pack Pack
---@field coords Expr[] of the output; of its merged dimensions where the launch lists its operands
---@field at fun(tensor: Tensor): View an operand, or the output, at this place

---@class ElementwiseOptions
---@field suffix? string
---@field summary string
---@field is_preparation? boolean see `KernelOptions`
---@field takes_params? boolean the variant's `PARAMS` are this launch's
---@field output Tensor
---@field operands? Tensor[] all that is read, broadcast to the output; lets dimensions merge
---@field width? integer components for each work-item, at most
---@field lanes? integer work-items that share a run, at most; a sub-group by default, where the target has those
---@field one_dim? boolean a run stays within the output's innermost dimension
---@field shifts_views? boolean it reads past an operand's place, so no operand may be fetched ahead
---@field compute fun(site: Site): Lines, string, DataType statements, then the result and its type

---@alias AdjustView fun(view: View, tensor: Tensor): View gives a simpler view of the same place, if there is one

---What each kind of kernel gets.
---@class ElementwiseWork
---@field options ElementwiseOptions
---@field kernel_options KernelOptions
---@field tensors Tensor[] the output first, with dimensions merged
---@field width integer
---@field lanes integer
---@field crossing? integer see `traversal.crossing_dim`
---@field may_hold boolean crossing operands may be fetched ahead and turned over
---@field compute_run fun(pack: Pack, coords: Expr[], held: table<Tensor, string>, adjust: AdjustView): string

---The widest vector in which no large tensor needs more than the target's best access. Beside an output of bytes,
---wider operands may take two, since those items have much index arithmetic for little memory.
---@param program Program
---@param tensors Tensor[] the output first
---@return integer
function elementwise.natural_width(program, tensors)
    local size = 1
    for _, tensor in ipairs(tensors) do
        if tensor:is_large_beside(tensors[1]) then
            size = math.max(size, tensor.type.size)
        end
    end
    size = size > 1 and tensors[1].type.size == 1 and program.target.prefers_aligned and size // 2 or size
    return math.min(program.settings.vector_bytes // size, program.target.block_read and 8 or 16)
end

---@param program Program
---@param options ElementwiseOptions
function elementwise.launch(program, options)
    if options.output.count.value == 0 then
        return
    end
    local tensors = text.concat({ options.output }, options.operands or {})
    local merged = options.operands and merge(tensors) or tensors
    local lanes = options.lanes or (program.target.block_read and program.settings.lanes or 1)
    local width = options.width or elementwise.natural_width(program, tensors)
    local crossing = width * lanes > 1 and traversal.crossing_dim(merged[1], merged) or nil

    local function compute_run(pack, coords, held, adjust)
        ---@param tensor Tensor
        local function at(tensor)
            for i, original in ipairs(tensors) do
                tensor = original == tensor and merged[i] or tensor
            end
            local view = tensor:at(coords)
            return held[tensor] and text.with(view, { held = held[tensor] }) or adjust(view, tensor)
        end
        local lines, value, value_type = options.compute { kernel = pack.kernel, pack = pack, coords = coords, at = at }
        return text.join { lines, pack:write(at(options.output), value, value_type) }
    end

    ---@type ElementwiseWork
    local work = {
        options = options,
        kernel_options = {
            suffix = options.suffix,
            summary = options.summary,
            is_preparation = options.is_preparation,
        },
        tensors = merged,
        width = width,
        lanes = lanes,
        crossing = crossing,
        may_hold = crossing ~= nil and lanes == 1 and not options.shifts_views,
        compute_run = compute_run,
    }
    local may_share = options.operands and lanes == 1 and not options.shifts_views and program.target.prefers_aligned
    if not (may_share and exchange.launch(program, work)) then
        items.launch(program, work)
    end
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
        is_preparation = program.declared[source.name] ~= nil,
        output = output,
        operands = { source },
        compute = function(site)
            return site.pack:load("value", site.at(source)), "value", source.type
        end,
    })
end

return elementwise
