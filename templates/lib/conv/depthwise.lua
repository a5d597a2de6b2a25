-- What the depthwise variants share: runs of channels, and layouts in which those are consecutive.
local Kernel = require "lib.kernel"
local Pack = require "lib.pack"
local numbers = require "lib.numbers"
local text = require "lib.text"
local types = require "lib.types"

local depthwise = {}

---@type table<string, Choices>
depthwise.PARAMS = { width_block = { most = 16 }, channels = { 1, 2, 4, 8, 16 } }

---For variants whose blocks have several rows.
---@type table<string, Choices>
depthwise.BLOCK_PARAMS = text.with(depthwise.PARAMS, { height_block = { most = 8 } })

depthwise.GROUP_SIZE = 128 -- usually, where items are coalesced; each holds many registers

---@class DepthwisePlan
---@field run integer channels for each item
---@field lanes integer
---@field is_coalesced boolean neighbouring items run together, so they should take neighbouring data
---@field block integer channels are padded to a multiple of this
---@field activations string
---@field weights string

---@param conv Conv
---@param channels? integer for a GPU's work-item, at most; 4 by default
---@return DepthwisePlan
function depthwise.plan(conv, channels)
    local program = conv.program
    program:require(conv:is_depthwise(), "it needs one input and one output channel in each group")
    program:require(program:float_type() == types.f32, "it has no f64 arithmetic")
    conv:require_products()
    if program.target.lanes then
        local lanes = program.target.block_read and program.settings.lanes or 1
        return {
            run = lanes > 1 and lanes or 16, -- a CPU with narrower vectors would otherwise fetch each line twice
            lanes = lanes,
            is_coalesced = false,
            block = 16,
            activations = "nC*16c",
            weights = "Goi*16g",
        }
    end
    local run = program:param("channels", numbers.gcd(conv.G.value, channels or 4))
    return { run = run, lanes = 1, is_coalesced = true, block = run, activations = "n*c", weights = "oi*g" }
end

---@param operand Operand
---@param plan DepthwisePlan
---@return Operand operand itself or a copy in which channels are innermost
function depthwise.input(operand, plan)
    return operand:is_planar() and operand:repacked(plan.activations) or operand
end

---@param program Program
---@param summary string
---@param plan DepthwisePlan
---@return Kernel
---@return Pack
function depthwise.kernel(program, summary, plan)
    local group_size = plan.is_coalesced and depthwise.GROUP_SIZE or plan.lanes
    local kernel = Kernel.new(program, { summary = summary, lanes = plan.lanes, group_size = group_size })
    return kernel, Pack.new(kernel, plan.run // plan.lanes)
end

return depthwise
