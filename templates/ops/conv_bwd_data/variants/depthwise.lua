-- One channel in each group: bound by memory, so each item takes a run of channels through a block of one row,
-- and reads each pixel of the input once for all the width taps that use it.
local Conv = require "lib.conv"
local depthwise = require "lib.conv.depthwise"
local shared = require "ops.conv_bwd_data.depthwise"
local text = require "lib.text"

local MOST_PRODUCTS = 256 -- in the unrolled block

---@type Variant
return {
    priority = 40,
    params = depthwise.PARAMS,
    build = function(program)
        local conv = Conv.new(program)
        local plan, w = depthwise.plan(conv), conv.w
        local names = shared.bind(conv, plan)
        local strides = shared.define_block(program, w, "width", 8 // w.stride.value)
        program:require(strides * math.max(w.kernel.value, w.stride.value) <= MOST_PRODUCTS, "the rows are too long")

        local summary = "Each item computes %d channels of %d pixels in one row."
        local kernel, pack = depthwise.kernel(program, summary:format(plan.run, strides * w.stride.value), plan)
        kernel:launch(kernel:render("ops/conv_bwd_data/depthwise.cl", text.with(names, { pack = pack })))
        names.result:finish()
    end,
}
