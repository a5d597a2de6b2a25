-- The weight gradient as a matrix product: output channels by taps and input channels, summed over pixels.
local Conv = require "lib.conv"
local Gemm = require "lib.gemm"
local Gradients = require "ops.conv_bwd_weights.gradients"
local index = require "lib.index"
local text = require "lib.text"
local tiled = require "lib.conv.tiled"
local types = require "lib.types"

---@class Factors
---@field src Operand
---@field diff_dst Operand
---@field src_piece integer
---@field diff_dst_piece integer
---@field is_planar? boolean the pieces are of pixels, rather than of channels

---@param axis Axis
---@return boolean whether each output pixel meets the input pixel at its own place, and no other
local function maps_pixels(axis)
    return axis.kernel.value * axis.stride.value == 1 and axis.pad.value == 0 and axis.input.value == axis.output.value
end

---@param conv Conv
---@return boolean
local function is_pointwise(conv)
    for _, axis in ipairs(conv.axes) do
        if not maps_pixels(axis) then
            return false
        end
    end
    return true
end

---Both tensors as they are, if their channels are planes and pieces of pixels can be fetched from those.
---@param src Operand
---@param diff_dst Operand
---@param input DataType
---@return Factors?
local function planar_factors(src, diff_dst, input)
    local conv = src.conv
    local src_piece, diff_dst_piece = tiled.pixel_piece(src, input, maps_pixels), tiled.pixel_piece(diff_dst, input)
    local has_one_tap = conv:volume("k").value == 1
    local is_sampled = src:is_planar() and is_pointwise(conv)
    if not (diff_dst_piece and (src_piece or is_sampled) and tiled.reads_in_place(conv.program, has_one_tap)) then
        return nil
    elseif not src_piece then
        src, src_piece = src:repacked("nc*", input), diff_dst_piece
    end
    return { src = src, diff_dst = diff_dst, src_piece = src_piece, diff_dst_piece = diff_dst_piece, is_planar = true }
end

---@param conv Conv
---@param input DataType
---@return Factors
local function bind_factors(conv, input)
    local src, diff_dst = tiled.bind(conv, "src", "i", input), tiled.bind(conv, "diff_dst", "o", input)
    src = src:is_planar() and src:without_skipped_pixels() or src
    local factors = planar_factors(src, diff_dst, input) or {}
    if not factors.is_planar then
        factors.src, factors.src_piece = tiled.with_channels_inside(src, input)
        factors.diff_dst, factors.diff_dst_piece = tiled.with_channels_inside(diff_dst, input)
    end
    return factors
end

---How many neighbouring pixels of few channels share a run, such that every output pixel finds its taps in whole runs.
---@param factors Factors
---@param run integer
---@return integer
local function pixels_in_run(factors, run)
    local src, w, channels = factors.src, factors.src.conv.w, factors.src_piece
    local pixels = run // channels
    local is_dense = src.tensor.tag and src.tensor.padded[2].value == channels
        and src:pixel_pitch() == channels * src.tensor.type.size
    local is_aligned = w.stride.value % pixels == 0 and w.input.value % pixels == 0 and w.spacing.value == 1
    local folds = not factors.is_planar and channels >= tiled.STORED_RUN and w.kernel.value > 1
    return folds and is_dense and is_aligned and pixels or 1
end

---@type Variant
return {
    priority = 10,
    params = text.with(tiled.PARAMS, Gradients.PARAMS),
    build = function(program)
        local conv = Conv.new(program):bundled(Gemm.smallest_side(program))
        local input = types.common(program.declared.src.type, program.declared.diff_dst.type)
        local factors = bind_factors(conv, input)
        local src, diff_dst, w = factors.src, factors.diff_dst, conv.w
        local channel_run = math.max(factors.is_planar and 1 or factors.src_piece, tiled.STORED_RUN)
        local padded_ic = index.round_up(conv.IC, channel_run)

        -- Taps before the first and past the last fill up the runs. Their sums are dropped.
        local folded = pixels_in_run(factors, Gemm.run_length(program, input))
        local idle_taps = -w.pad.value % folded
        local taps = conv:digits "k"
        taps[#taps] = folded > 1 and { "slot", index.round_up(w.kernel + idle_taps, folded) } or taps[#taps]
        local column_digits = text.concat(taps, { { "ic", padded_ic } })
        local pixel_digits = text.concat({ { "mb", conv.MB } }, conv:digits "o")
        local gemm = Gemm.new(program, {
            m = conv.OC,
            n = index.volume(column_digits),
            k = index.volume(pixel_digits),
            batches = conv.G.value,
            a_type = input,
            b_type = input,
            is_k_major = factors.is_planar or false,
            a_piece = factors.diff_dst_piece,
            b_piece = factors.src_piece * folded,
            stored_columns = tiled.STORED_RUN,
            repeats = not (factors.is_planar or is_pointwise(src.conv)) and conv.MB.value or nil,
            can_split = true,
            distinct_n = padded_ic.value,
            result_type = program.declared.diff_weights.type,
        })
        local splits = Gradients.split(program, gemm.steps, gemm.splits, "STEPS_PER_SPLIT")
        local gradients = Gradients.new(conv, splits, "o*i", { ic = channel_run })

        ---@param kernel Kernel
        ---@param column Expr
        local function name_column(kernel, column)
            local naming = kernel:digits(column, column_digits)
            return { naming, folded > 1 and kernel:let("kw", kernel.names.slot - idle_taps) }
        end
        gemm:launch {
            summary = "Each work-group sums a tile of output channels by taps and input channels over its pixels.",
            outer_digits = { { "g", conv.G } },
            a = function(kernel, oc, pixel)
                return tiled.name_pixel(gemm, pixel, pixel_digits), diff_dst:at(kernel, { oc = oc })
            end,
            b = function(kernel, column, pixel)
                local lines = { name_column(kernel, column), tiled.name_pixel(gemm, pixel, pixel_digits) }
                table.insert(
                    lines,
                    tiled.let_each(kernel, src.conv.axes, "i", function(axis)
                        return conv.input_of(axis, kernel.names["o" .. axis.name], kernel.names["k" .. axis.name])
                    end)
                )
                return lines, src:at(kernel)
            end,
            store = function(pack, oc, column, value)
                local kernel = pack.kernel
                return {
                    name_column(kernel, column),
                    gradients:store_weights(pack, { oc = oc, ic = kernel.names.ic + pack.index }, value),
                }
            end,
            store_row_sum = gradients.bias_sums and function(pack, oc, value)
                return gradients:store_bias(pack, pack.kernel.names.g, oc, value)
            end or nil,
        }
        gradients:finish()
    end,
}
