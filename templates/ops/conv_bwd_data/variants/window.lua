-- Without strides, all taps read the same pixels. A work-group fetches those once and keeps them in local memory.
local Conv = require "lib.conv"
local Gemm = require "lib.gemm"
local patches = require "ops.conv_bwd_data.patches"
local text = require "lib.text"
local tiled = require "lib.conv.tiled"
local types = require "lib.types"
local units = require "lib.units"

local NARROW_BYTES, MOST_BYTES = 192, 512 -- of a pixel; with more than the latter, only short tiles fit

---Whether the traffic that it saves outweighs its idle rows: on wide images with few channels on either side.
---Those rows also keep it from writing planes without a copy.
---@param problem Problem
---@param target Target
---@return boolean
local function beats_tile(problem, target)
    local conv, rows, taps, is_deconv = problem.conv, 1, 1, problem.op == "deconv"
    for _, axis in ipairs(conv.axes) do
        rows, taps = rows * (1 + axis.kernel // 2 / axis.input), taps * axis.kernel
    end
    local summed, results = is_deconv and conv.ic or conv.oc, is_deconv and conv.oc or conv.ic
    local input = types.named(tiled.declared(problem, is_deconv and "src" or "diff_dst").type)
    local bytes = summed * input.size
    local has_few = bytes <= NARROW_BYTES and results <= (bytes <= 64 and 64 or 48)
    if target.has_tall_windows then
        local is_narrow = input.size < 4 and bytes <= NARROW_BYTES and bytes % units.SECTOR == 0
        has_few = bytes <= MOST_BYTES and results <= (is_narrow and rows <= 1.25 and 320 or 128)
    end
    local has_planes = tiled.names_planes(tiled.declared(problem, is_deconv and "dst" or "diff_src"))
    return taps > 1 and not has_planes and has_few and rows <= 1.4
end

---@type Variant
return {
    priority = function(problem, target)
        return beats_tile(problem, target) and 11 or 9
    end,
    params = tiled.PARAMS,
    build = function(program)
        local conv = Conv.new(program):bundled(Gemm.smallest_side(program) // 2)
        local cells = text.map(conv.axes, function(axis)
            program:require(axis.stride.value == 1, "it takes no strides")
            return 1
        end)
        program:require(patches.build(conv, cells).tile.holds_window, "the target cannot hold the pixels of a tile")
    end,
}
