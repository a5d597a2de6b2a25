-- Sources without blocks, gathered into blocks of 4 images by 4 channels.
local Pointwise = require "ops.binary.pointwise"

---@type Variant
return {
    priority = Pointwise.if_blocked(20),
    params = Pointwise.PARAMS,
    build = function(program)
        program:require(#program.problem.tensors[1].dims >= 2, "there are no channels")
        local pointwise = Pointwise.bind(program, "abx", "ABx4a4b")
        local has_plain_sources = pointwise.sources[1]:blocks() == ""
        program:require(
            has_plain_sources and pointwise.output:blocks() == "4a4b",
            "it needs plain sources and 4a4b dst"
        )
        pointwise:launch "Items gather runs of blocks of 4 images by 4 channels."
    end,
}
