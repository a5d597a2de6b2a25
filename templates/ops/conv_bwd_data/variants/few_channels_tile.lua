-- Few result channels, as in a network's first layer, would leave a tile's columns empty. Patches of pixels fill them.
local Conv = require "lib.conv"
local patches = require "ops.conv_bwd_data.patches"
local text = require "lib.text"
local tiled = require "lib.conv.tiled"
local types = require "lib.types"

local MOST_CHANNELS, MOST_COLUMNS = 8, 64

---Grows the patch by a stride at a time, innermost axis first, while it fits the columns.
---@param conv Conv
---@param most integer columns
---@return integer[] strides along each axis
local function choose_patch(conv, most)
    local strides, columns = {}, conv.IC.value
    for i, axis in ipairs(conv.axes) do
        strides[i], columns = 1, columns * axis.stride.value
    end
    conv.program:require(columns <= MOST_COLUMNS, "a patch of one stride has too many pixels")
    for _ = 1, 3 do
        for i = #conv.axes, 1, -1 do
            local axis, grown = conv.axes[i], columns // strides[i] * (strides[i] + 1)
            if grown <= most and strides[i] * axis.stride.value < math.min(axis.kernel.value, axis.input.value) then
                strides[i], columns = strides[i] + 1, grown
            end
        end
    end
    return strides
end

---@type Variant
return {
    priority = 12,
    params = text.with(tiled.PARAMS, { columns = { 16, 32, MOST_COLUMNS } }),
    build = function(program)
        local conv = Conv.new(program)
        local has_few = conv.G.value == 1 and conv.IC.value <= MOST_CHANNELS
        program:require(has_few, "it needs one group of at most 8 result channels")
        -- Wider patches read each pixel less often, but their epilogue outweighs that where products are of bytes.
        local is_float = types.named(program.declared.weights.type).is_float
        patches.build(conv, choose_patch(conv, program:param("columns", is_float and MOST_COLUMNS or 32)))
    end,
}
