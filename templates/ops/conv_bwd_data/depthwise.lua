-- What the data gradient's depthwise variants share: their tensors, and blocks of whole strides, which all have the
-- same pattern of taps.
local Operand = require "lib.conv.operand"
local Result = require "ops.conv_bwd_data.result"
local depthwise = require "lib.conv.depthwise"
local index = require "lib.index"
local numbers = require "lib.numbers"
local text = require "lib.text"

local shared = {}

---@param conv Conv
---@param plan DepthwisePlan
---@return table names for a template: `input`, `weights`, `result`, `runs` of channels, `sum_type`, `conv` and `text`
function shared.bind(conv, plan)
    Result.require_plain_sums(conv)
    local input = depthwise.input(Operand.bind(conv, Result.buffers(conv), "o", plan.activations), plan)
    local weights = Operand.bind(conv, "weights", "k", plan.weights)
    local result = Result.new(conv, plan.activations)
    local channels = result.output.tensor.padded[2] --[[@as Expr]]
    local scatters = result.output:is_planar() and not plan.is_coalesced
    result:detour_if(scatters or not result.output:is_covered_by { c = channels.value })
    return {
        conv = conv,
        text = text,
        sum_type = Result.sum_type(conv),
        input = input,
        weights = weights,
        result = result,
        runs = index.ceil_div(channels, plan.run),
    }
end

---Covers an axis with the fewest blocks, as even as may be, and names their size and number.
---@param program Program
---@param axis Axis
---@param name "width"|"height"
---@param most integer strides in a block, unless the spec says
---@return integer strides
function shared.define_block(program, axis, name, most)
    local all = numbers.ceil_div(axis.input.value, axis.stride.value)
    local strides = program:param(name .. "_block", numbers.even_part(all, math.max(most, 1)))
    program:define {
        { name:upper() .. "_BLOCK", strides * axis.stride.value },
        { name:upper() .. "_BLOCKS", numbers.ceil_div(all, strides) },
    }
    return strides
end

return shared
