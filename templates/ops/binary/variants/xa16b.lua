-- Blocks of images by 16 channels. Tensors may differ in how many images a block holds.
local Pointwise = require "ops.binary.pointwise"

---@type Variant
return {
    priority = Pointwise.if_blocked(30),
    params = Pointwise.PARAMS,
    build = function(program)
        program:require(#program.problem.tensors[1].dims >= 2, "there are no channels")
        local pointwise = Pointwise.bind(program, "ABx16a16b")
        pointwise:require_blocks("^%d+a16b$", "blocks of images by 16 channels")
        pointwise:launch "Items compute runs within blocks of images by 16 channels."
    end,
}
