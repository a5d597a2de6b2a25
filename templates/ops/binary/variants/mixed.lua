-- Any layouts. Where an operand runs across the output, neighbouring items form tiles that suit both.
local Pointwise = require "ops.binary.pointwise"

---@type Variant
return {
    priority = 10,
    params = Pointwise.PARAMS,
    build = function(program)
        Pointwise.bind(program, "abx"):launch "Items compute runs of dst, from tensors in other layouts."
    end,
}
