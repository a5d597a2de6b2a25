-- No blocks, and every tensor consecutive along the same dimension or broadcast over it.
local Pointwise = require "ops.binary.pointwise"

---@type Variant
return {
    priority = 50,
    params = Pointwise.PARAMS,
    build = function(program)
        local pointwise = Pointwise.bind(program, "abx")
        pointwise:require_blocks("^$", "layouts without blocks that share their innermost dimension")
        pointwise:launch "Items compute runs of consecutive elements."
    end,
}
