-- The weight gradient as a matrix product: output channels by taps and input channels, summed over pixels.
local Product = require "ops.conv_bwd_weights.product"
local index = require "lib.index"
local text = require "lib.text"
local tiled = require "lib.conv.tiled"

---@type Variant
return {
    priority = 10,
    params = Product.PARAMS,
    build = function(program)
        local product = Product.new(program, true)
        local conv, folded, idle_taps = product.conv, product.folded, product.idle_taps
        local taps = conv:digits "k"
        taps[#taps] = folded and { "slot", index.round_up(conv.w.kernel + idle_taps, folded) } or taps[#taps]
        local column_digits = text.concat(taps, { { "ic", product.padded_ic } })
        local pixel_digits = text.concat({ { "mb", conv.MB } }, conv:digits "o")
        local gemm = product:plan {
            n = index.volume(column_digits),
            k = index.volume(pixel_digits),
            repeats = not (product.has_planar_dst or product.is_pointwise) and conv.MB.value or nil,
        }
        product:launch(gemm, function(kernel, column)
            local naming = kernel:digits(column, column_digits)
            return { naming, folded and kernel:let("kw", kernel.names.slot - idle_taps) }
        end, function(_, pixel)
            return tiled.name_pixel(gemm, pixel, pixel_digits)
        end)
    end,
}
