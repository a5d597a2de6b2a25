-- The weight gradient as a matrix product: its two factors, its columns, and what becomes of its sums.
local Conv = require "lib.conv"
local Gemm = require "lib.gemm"
local Gradients = require "ops.conv_bwd_weights.gradients"
local index = require "lib.index"
local numbers = require "lib.numbers"
local text = require "lib.text"
local tiled = require "lib.conv.tiled"
local types = require "lib.types"

local LEAST_SAMPLED_BYTES = 4

---@class Factors
---@field src Operand
---@field diff_dst Operand
---@field src_piece integer
---@field diff_dst_piece integer
---@field is_planar? boolean the pieces of src are of pixels, rather than of channels
---@field has_planar_dst? boolean so are those of diff_dst
---@field sampling? integer a piece of src is every so many of a longer one
---@field folded? integer pixels after which the pieces of src repeat, if they pass from one pixel into the next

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

---@param src Operand
---@param input DataType
---@return integer? pixels that can be picked from twice as many, fetched together
local function sampled_piece(src, input)
    local w, is_single = src.conv.w, src.conv:volume("k").value == 1
    local is_halved = is_single and w.stride.value == 2 and w.pad.value == 0 and w.input.value == 2 * w.output.value
    local whole = is_halved and Gemm.samples(src.conv.program, input) and tiled.pixel_piece(src, input, function(axis)
        return axis == w
    end)
    return whole and whole * input.size >= 2 * LEAST_SAMPLED_BYTES and whole // 2 or nil
end

---Both tensors as they are, if their channels are planes and pieces of pixels can be fetched from those.
---@param given Operand src with all its pixels
---@param src Operand
---@param diff_dst Operand
---@param input DataType
---@return Factors?
local function planar_factors(given, src, diff_dst, input)
    local conv = src.conv
    local src_piece, diff_dst_piece = tiled.pixel_piece(src, input, maps_pixels), tiled.pixel_piece(diff_dst, input)
    local has_one_tap = conv:volume("k").value == 1
    local is_sampled = src:is_planar() and is_pointwise(conv)
    if not (diff_dst_piece and (src_piece or is_sampled) and tiled.reads_in_place(conv.program, has_one_tap)) then
        return nil
    end
    local factors = { src = src, diff_dst = diff_dst, src_piece = src_piece, diff_dst_piece = diff_dst_piece }
    factors.is_planar, factors.has_planar_dst = true, true
    local sampled = not src_piece and sampled_piece(given, input)
    if sampled then
        factors.src, factors.src_piece, factors.sampling = given, sampled, 2
    elseif not src_piece then
        factors.src, factors.src_piece = src:repacked("nc*", input), diff_dst_piece
    end
    return factors
end

---@param w Axis
---@param pixels integer
---@return boolean whether every output pixel finds its taps in whole stretches of so many
local function folds_pixels(w, pixels)
    return w.kernel.value > 1 and w.spacing.value == 1 and w.stride.value % pixels == 0 and w.input.value % pixels == 0
end

---A piece may pass from a pixel of few channels into the next.
---@param src Operand
---@param input DataType
---@return integer? piece the longest such
---@return integer? pixels after which pieces repeat
local function folded_piece(src, input)
    local w, tensor = src.conv.w, src.tensor
    local channels = tensor.padded[2].value
    local has_few = channels <= tiled.STORED_RUN and src.conv.G.value == 1 and tensor.type == input
    local may_fold = has_few and src:has_dense_rows()
    for _, length in ipairs(may_fold and Gemm.piece_lengths(src.conv.program, input) or {}) do
        local pixels = length // numbers.gcd(length, channels)
        if pixels > 1 and folds_pixels(w, pixels) then
            return length, pixels
        end
    end
end

---@param src Operand
---@param input DataType
---@return Operand src itself, or a copy
---@return integer piece
---@return integer? folded
local function with_channels_inside(src, input)
    local piece, folded = folded_piece(src, input)
    if piece and (src:has_channel_runs(tiled.STORED_RUN) or tiled.reads_in_place(src.conv.program, true)) then
        return src, piece, folded
    end
    local chosen, channels = tiled.with_channels_inside(src, input, true)
    piece, folded = folded_piece(chosen, input)
    return chosen, piece or channels, folded
end

---Padding a lone channel would make four times the work, so it stays dense wherever pieces can be fetched from that.
---@param conv Conv
---@param input DataType
---@return Operand
local function bind_src(conv, input)
    local lengths = Gemm.piece_lengths(conv.program, input)
    local is_lone, shortest = conv.G.value * conv.IC.value == 1, lengths[#lengths]
    local stays_dense = is_lone and (shortest == 1 or folds_pixels(conv.w, shortest))
    return tiled.bind(conv, "src", "i", input, stays_dense and "n*c" or nil)
end

---@param conv Conv
---@param input DataType
---@param takes_planes boolean
---@return Factors
local function bind_factors(conv, input, takes_planes)
    local given, diff_dst = bind_src(conv, input), tiled.bind(conv, "diff_dst", "o", input)
    local src = given:is_planar() and given:without_skipped_pixels() or given
    local factors = takes_planes and planar_factors(given, src, diff_dst, input) or {}
    if factors.is_planar then
        return factors
    end
    factors.src, factors.src_piece, factors.folded = with_channels_inside(src, input)
    local piece = takes_planes and input.size == 2 and tiled.pixel_piece(diff_dst, input)
    if piece and tiled.reads_in_place(conv.program, true) then
        factors.diff_dst, factors.diff_dst_piece, factors.has_planar_dst = diff_dst, piece, true
    else
        factors.diff_dst, factors.diff_dst_piece = tiled.with_channels_inside(diff_dst, input)
    end
    return factors
end

---@class Product: Factors
---@field conv Conv
---@field input DataType in which the factors are multiplied
---@field channel_run integer
---@field padded_ic Expr
---@field idle_taps integer before the first, to fill up folded pieces. Their sums are dropped
---@field is_pointwise boolean
local Product = {}
Product.__index = Product

Product.PARAMS = text.with(tiled.PARAMS, Gradients.PARAMS)

---@param program Program
---@return DataType
function Product.input_type(program)
    return (types.common(program.declared.src.type, program.declared.diff_dst.type))
end

---@param program Program
---@param takes_planes boolean whether pieces may be of pixels
---@return Product
function Product.new(program, takes_planes)
    local conv, input = Conv.new(program):bundled(Gemm.smallest_side(program)), Product.input_type(program)
    local self = setmetatable(bind_factors(conv, input, takes_planes), Product) --[[@as Product]]
    self.conv, self.input, self.is_pointwise = conv, input, is_pointwise(self.src.conv)
    self.channel_run = self.folded and self.src.tensor.padded[2].value
        or math.max(self.is_planar and 1 or self.src_piece, tiled.STORED_RUN)
    self.padded_ic = index.round_up(conv.IC, self.channel_run)
    self.idle_taps = -conv.w.pad.value % (self.folded or 1)
    return self
end

---@param own table the fields of a `GemmShape` that depend on the order of columns and pixels
---@return Gemm
function Product:plan(own)
    local conv = self.conv
    return Gemm.new(
        conv.program,
        text.with(own, {
            m = conv.OC,
            batches = conv.G.value,
            a_type = self.input,
            b_type = self.input,
            is_k_major = self.is_planar or false,
            has_crossed_a = self.has_planar_dst ~= self.is_planar,
            b_sampling = self.sampling,
            a_piece = self.diff_dst_piece,
            b_piece = self.src_piece,
            a_alignment = self.diff_dst:row_alignment(),
            b_alignment = self.src:row_alignment(),
            stored_columns = tiled.STORED_RUN,
            can_split = true,
            distinct_n = self.padded_ic.value,
            result_type = conv.program.declared.diff_weights.type,
        })
    )
end

---@alias Naming fun(kernel: Kernel, place: Expr, is_stored?: boolean): Lines

---@param gemm Gemm
---@param name_column Naming names `ic` and the taps
---@param name_pixel Naming names `mb` and the output coordinates
function Product:launch(gemm, name_column, name_pixel)
    local conv, src = self.conv, self.src
    local splits = Gradients.split(conv.program, gemm.steps, gemm.splits, "STEPS_PER_SPLIT")
    local gradients = Gradients.new(conv, splits, "o*i", { ic = self.channel_run })
    local function store_run(pack, oc, column, value)
        local naming = name_column(pack.kernel, column, true)
        return { naming, gradients:store_weights(pack, { oc = oc, ic = pack.kernel.names.ic + pack.index }, value) }
    end
    gemm:launch {
        summary = "Each work-group sums a tile of output channels by taps and input channels over its pixels.",
        outer_digits = { { "g", conv.G } },
        a = function(kernel, oc, pixel)
            return name_pixel(kernel, pixel), self.diff_dst:at(kernel, { oc = oc })
        end,
        b = function(kernel, column, pixel)
            local lines = { name_column(kernel, column), name_pixel(kernel, pixel) }
            table.insert(
                lines,
                tiled.let_each(kernel, src.conv.axes, "i", function(axis)
                    return conv.input_of(axis, kernel.names["o" .. axis.name], kernel.names["k" .. axis.name])
                end)
            )
            return lines, src:at(kernel)
        end,
        store = function(pack, oc, column, value)
            if self.channel_run % pack.width == 0 then
                return store_run(pack, oc, column, assert(value))
            end
            local opening, piece, own_column, sum = gemm:each_piece(pack, self.channel_run, column, value)
            return { opening, store_run(piece, oc, own_column, assert(sum)), pack.kernel:close() }
        end,
        store_row_sum = gradients.bias_sums and function(pack, oc, value)
            return gradients:store_bias(pack, pack.kernel.names.g, oc, value)
        end or nil,
    }
    gradients:finish()
end

return Product
