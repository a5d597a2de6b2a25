-- Without strides, all taps read the same pixels. A work-group fetches those once and keeps them in local memory.
local Conv = require "lib.conv"
local Gemm = require "lib.gemm"
local patches = require "ops.conv_bwd_data.patches"
local text = require "lib.text"
local tiled = require "lib.conv.tiled"

---@type Variant
return {
    -- Ahead of `tile` where the traffic that it saves outweighs its idle rows: on wide images with few channels.
    -- Those rows also keep it from writing planes without a copy.
    priority = function(problem)
        local conv, rows, taps = problem.conv, 1, 1
        for _, axis in ipairs(conv.axes) do
            rows, taps = rows * (1 + axis.kernel // 2 / axis.input), taps * axis.kernel
        end
        local is_deconv = problem.op == "deconv"
        local has_planes = tiled.names_planes(tiled.declared(problem, is_deconv and "dst" or "diff_src"))
        return taps > 1 and rows <= 1.35 and (is_deconv and conv.oc or conv.ic) < 128 and not has_planes and 11 or 9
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
