-- Blocks of 16 channels: an operand with one value for each channel is read once for a run of pixels.
local Pointwise = require "ops.binary.pointwise"

---@type Variant
return {
    priority = Pointwise.if_blocked(40),
    params = Pointwise.PARAMS,
    build = function(program)
        program:require(#program.problem.tensors[1].dims >= 2, "there are no channels")
        local pointwise = Pointwise.bind(program, "aBx16b")
        pointwise:require_blocks("^16b$", "blocks of 16 channels")
        pointwise:launch "Items compute runs within blocks of 16 channels."
    end,
}
