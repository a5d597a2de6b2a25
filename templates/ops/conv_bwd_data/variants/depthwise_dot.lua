-- Depthwise on bytes, with a dot instruction: an item turns four channels of four rows over, so that one product takes
-- a channel's taps down a column.
local Conv = require "lib.conv"
local depthwise = require "lib.conv.depthwise"
local numbers = require "lib.numbers"
local shared = require "ops.conv_bwd_data.depthwise"
local text = require "lib.text"

local WORD = 4 -- bytes
local MOST_PRODUCTS, MOST_HELD = 512, 40 -- vectors of words, in the unrolled block and in registers

---@type Variant
return {
    priority = 41,
    params = depthwise.BLOCK_PARAMS,
    build = function(program)
        local conv, target = Conv.new(program), program.target
        program:require(target.transpose_bytes, "the target cannot turn words of bytes over")
        local plan, h, w = depthwise.plan(conv), conv.axes[1], conv.w
        program:require(#conv.axes == 2 and h.spacing.value == 1, "it needs two axes, the first without dilation")
        local names = shared.bind(conv, plan)
        program:require(not names.sum_type.is_float and plan.run == WORD, "it needs whole words of bytes")

        -- Each row that the words have to spare lets a block take another stride, which only unstrided taps repay.
        local spare_rows = h.stride.value == 1 and -Conv.reach_of(h, 1).count % WORD or 0
        local height = shared.define_block(program, h, "height", 1 + spare_rows)
        local width = shared.define_block(program, w, "width", 8)
        local rows, columns = Conv.reach_of(h, height), Conv.reach_of(w, width)
        local products = height * h.stride.value * width * math.max(w.kernel.value, w.stride.value)
        program:require(products * numbers.ceil_div(rows.count, WORD) <= MOST_PRODUCTS, "the blocks are too large")
        program:require(columns.count * numbers.ceil_div(rows.count, WORD) <= MOST_HELD, "the taps reach too far")

        local summary = "Each item computes 4 channels of %d by %d pixels."
        summary = summary:format(height * h.stride.value, width * w.stride.value)
        local kernel, pack = depthwise.kernel(program, summary, plan)
        kernel:launch(kernel:render("ops/conv_bwd_data/depthwise_dot.cl", text.with(names, {
            h = h,
            w = w,
            pack = pack,
            rows = rows,
            columns = columns,
            transpose = target.transpose_bytes(program),
            dot = target.dot4(program, names.input.tensor.type, names.weights.tensor.type, WORD),
        })))
        names.result:finish()
    end,
}
