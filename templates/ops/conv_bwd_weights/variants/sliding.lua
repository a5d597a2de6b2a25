-- Taps a stride apart along the width read the same pixels. A step sums a stretch of one row in several images, and
-- fetches its pixels once for all those taps.
local Gemm = require "lib.gemm"
local Product = require "ops.conv_bwd_weights.product"
local index = require "lib.index"
local numbers = require "lib.numbers"
local text = require "lib.text"

local LEAST_PLACES, USUAL_PLACES, MOST_PLACES = 4, 8, 16

---@param width integer
---@return integer
local function choose_places(width)
    local usual = numbers.largest_divisor(width, USUAL_PLACES)
    return usual >= LEAST_PLACES and usual or numbers.largest_divisor(width, MOST_PLACES)
end

---@type Variant
return {
    priority = 9,
    params = text.with(Product.PARAMS, { tile_n = { 16, 32, 48, 64 }, width_block = { most = MOST_PLACES } }),
    build = function(program)
        local depth = Gemm.slide_depth(program, Product.input_type(program), program.declared.diff_weights.type)
        local product = Product.new(program)
        local conv, w = product.conv, product.conv.w
        local taps = index.ceil_div(w.kernel + product.idle_taps, w.stride)
        program:require(taps.value > 1 and w.spacing.value == 1, "no taps read the same pixels")
        program:require(not product.is_planar, "it needs channels innermost")
        local places = program:param("width_block", choose_places(w.output.value))
        -- Past the end of a row, zeros would meet pixels that are no padding, and make NaN of an infinite one.
        program:constrain(w.output.value % places == 0, "width_block does not divide the width")
        local WIDTH_BLOCK, IMAGE_BLOCK = program:define { { "WIDTH_BLOCK", places }, { "IMAGE_BLOCK", depth } }
        local column_digits =
            text.concat(conv:digits("k", conv.outer_axes), { { "phase", w.stride }, { "ic", product.padded_ic } })
        local step_digits = text.concat(
            { { "first_mb", index.ceil_div(conv.MB, IMAGE_BLOCK), IMAGE_BLOCK } },
            conv:digits("o", conv.outer_axes),
            { { "first_ow", w.output // WIDTH_BLOCK, WIDTH_BLOCK } }
        )
        local gemm = product:plan {
            n = index.volume(column_digits) * taps,
            k = index.volume(step_digits) * WIDTH_BLOCK * IMAGE_BLOCK,
            slide = { taps = taps.value, places = places, depth = depth },
        }
        product:launch(gemm, function(kernel, column, is_stored)
            local names, naming = kernel.names, kernel:digits(column, column_digits)
            local tap = is_stored and names.strand or 0
            return { naming, (kernel:let("kw", tap * w.stride + names.phase - product.idle_taps)) }
        end, function(kernel)
            local names = kernel.names
            return {
                kernel:digits(names.first_k // depth, step_digits),
                kernel:let("mb", names.first_mb + names.within),
                (kernel:let("ow", names.first_ow + names.strand)),
            }
        end)
    end,
}
