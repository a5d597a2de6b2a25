-- The data gradient as a matrix product whose rows are patches of result pixels. Its columns are a patch's pixels and
-- channels, and it sums over every input pixel that reaches the patch, with a zero weight where no tap joins the two.
-- Each row of patches is followed by as many idle ones as a patch reaches past itself. Moving to another input pixel
-- then moves every row of the product by the same amount, which makes the input a window.
local Conv = require "lib.conv"
local Gemm = require "lib.gemm"
local Result = require "ops.conv_bwd_data.result"
local index = require "lib.index"
local numbers = require "lib.numbers"
local text = require "lib.text"
local tiled = require "lib.conv.tiled"

local patches = {}

local MOST_SCATTERED = 8 -- planes of the result that are written directly

---@class PatchAxis: Axis
---@field cells integer input pixels for each patch
---@field patch Expr result pixels in a patch
---@field reach Expr input pixels that reach a patch
---@field before integer how many of those lie before the patch's own
---@field slots Expr patches along the axis, idle ones included
---@field beyond integer slots past its own that a patch reaches

---@param program Program
---@param axis Axis
---@param cells integer
---@return PatchAxis
local function lay_out(program, axis, cells)
    local reaching, pixels, name = Conv.reach_of(axis, cells), cells * axis.stride.value, axis.name:upper()
    local first, reach = reaching.first, math.max(reaching.count, 1)
    local beyond = (reach - 1) // cells
    local slots = numbers.ceil_div(axis.input.value, pixels) + beyond
    -- Padding at the start of one row can stand for that at the end of the last.
    local shared = math.min(-first // cells, slots - numbers.ceil_div(axis.output.value - first, cells))
    local sizes = {
        { "PATCH_" .. name, pixels },
        { "REACH_" .. name, reach },
        { "SLOTS_" .. name, slots - numbers.clamp(shared, 0, beyond) },
    }
    local laid = text.with(axis, { cells = cells, before = -first, beyond = beyond }) --[[@as PatchAxis]]
    laid.patch, laid.reach, laid.slots = program:define(sizes)
    return laid
end

---@param axes PatchAxis[]
---@param prefix string
---@param field string
---@param last DigitSpec[] digits that follow those of the axes
---@return DigitSpec[]
local function digits_of(axes, prefix, field, last)
    local own = tiled.digits(axes, prefix, function(axis)
        return axis[field]
    end)
    return text.concat(own, last)
end

---@param axes PatchAxis[]
---@param cells DigitSpec[] the columns of the window's matrix
---@param depths DigitSpec[]
---@return Window
local function window_of(axes, cells, depths)
    local halo = 0
    for _, axis in ipairs(axes) do
        halo = halo * axis.slots.value + axis.beyond
    end
    local function find(kernel, k)
        local lines, row, cell = kernel:digits(k, depths), index.of(0), index.of(0)
        for _, axis in ipairs(axes) do
            local reach = kernel.names["reach_" .. axis.name]
            row, cell = row * axis.slots + reach // axis.cells, cell * axis.cells + reach % axis.cells
        end
        return lines, row, cell * cells[#cells][2] + kernel.names.channel
    end
    return { width = index.volume(cells), halo = halo, find = find }
end

---@param conv Conv
---@param cells integer[] for each axis, the input pixels of a patch
---@return Gemm
function patches.build(conv, cells)
    local program = conv.program
    local given, weights, input_type = tiled.data_operands(conv, Result.buffers(conv))
    local input, input_piece = tiled.with_channels_inside(given, input_type)
    Result.require_plain_sums(conv)
    local axes = text.map(conv.axes, function(axis, i)
        program:require(axis.spacing.value == 1, "it takes no dilation")
        return lay_out(program, axis, cells[i])
    end)
    local result = Result.new(conv, "n*c")
    result:detour_if(conv.IC.value > MOST_SCATTERED and result.output:is_planar() or not result.output:is_covered_by {})

    local padded_oc = index.round_up(conv.OC, 2 * Gemm.run_length(program, input.tensor.type))
    local rows = text.concat({ { "mb", conv.MB } }, digits_of(axes, "slot_", "slots", {}))
    local pixels, channels = digits_of(axes, "within_", "patch", {}), { { "ic", conv.IC } }
    local is_planar = result.destination:is_planar() and result:goes_straight_to "abx"
    local columns = is_planar and text.concat(channels, pixels) or text.concat(pixels, channels)
    local depths = digits_of(axes, "reach_", "reach", { { "channel", padded_oc } })
    local cell_digits = digits_of(axes, "cell_", "cells", { { "oc", padded_oc } })
    local is_one_pixel = index.volume(columns).value == conv.IC.value
    local gemm = Gemm.new(program, {
        m = index.volume(rows),
        n = index.volume(columns),
        k = index.volume(depths),
        batches = conv.G.value,
        a_type = input.tensor.type,
        b_type = weights.tensor.type,
        is_k_major = true,
        a_piece = input_piece,
        a_alignment = input:row_alignment(),
        b_alignment = weights:row_alignment(),
        fills_lines = tiled.fills_lines(conv.OC.value, input.tensor.type),
        window = window_of(axes, cell_digits, depths),
        has_false_zeros = not is_one_pixel or conv.unbundled ~= nil,
        stored_columns = is_one_pixel and result.destination:longest_channel_run() or nil,
        result_type = result.output.tensor.type.name,
    })

    ---@param kernel Kernel
    local function name_pixel(kernel)
        return tiled.let_each(kernel, axes, "i", function(axis)
            return kernel.names["slot_" .. axis.name] * axis.patch + kernel.names["within_" .. axis.name]
        end)
    end

    ---@type Store
    local function store_within_pixel(pack, _, column, sums)
        local kernel = pack.kernel
        return {
            kernel:digits(column, columns),
            name_pixel(kernel),
            sums and result:store(pack, { ic = kernel.names.ic + pack.index }, sums, gemm.sum_type)
                or result:store_plain_sum(pack, kernel.names.ic),
        }
    end

    -- A row of a patch can be stored in wide pieces, if it is consecutive and its elements are all treated alike.
    local w = axes[#axes]
    local has_rows = (is_planar or result:goes_straight_to "axb") and w.input.value % w.patch.value == 0
    local along = is_planar and w.patch or w.patch * conv.IC
    local row_length = has_rows and along.value or 1
    local outer_pixels = { table.unpack(pixels, 1, #axes - 1) }
    local row_digits = text.concat(is_planar and channels or {}, outer_pixels, { { "along", along } })

    ---@type Store
    local function store_across_pixels(pack, _, column, sums)
        local kernel = pack.kernel
        local lines = { kernel:let("ic", 0), kernel:digits(column, row_digits), (kernel:let("within_w", 0)) }
        lines[4] = name_pixel(kernel)
        local view = result.destination:at(kernel):shifted(kernel.names.along + pack.index)
        return { lines, pack:write(view, assert(sums), gemm.sum_type) }
    end

    gemm:launch {
        summary = is_one_pixel and "Each work-group computes a tile of pixels by channels."
            or "Each work-group computes a tile of patches by the pixels and channels within them.",
        outer_digits = {},
        inner_digits = { { "g", conv.G } },
        a = function(kernel, row, column)
            local names, lines = kernel.names, { kernel:digits(row, rows), kernel:digits(column, cell_digits) }
            lines[3] = tiled.let_each(kernel, axes, "o", function(axis)
                return names["slot_" .. axis.name] * axis.cells + names["cell_" .. axis.name] - axis.before
            end)
            return lines, input:at(kernel)
        end,
        b = function(kernel, column, k)
            local names, lines = kernel.names, { kernel:digits(column, columns), kernel:digits(k, depths) }
            lines[3] = tiled.let_each(kernel, axes, "k", function(axis)
                local back = (names["reach_" .. axis.name] - axis.before) * axis.stride
                return names["within_" .. axis.name] + axis.pad - back
            end)
            return lines, weights:at(kernel, { oc = names.channel }):only_if(index.less(column, gemm.n))
        end,
        store = function(pack, row, first, sums)
            local kernel = pack.kernel
            local naming = kernel:digits(row, rows)
            if is_one_pixel then
                return { naming, store_within_pixel(pack, row, first, sums) }
            end
            local opening, piece, column, value = gemm:each_piece(pack, row_length, first, sums)
            return {
                naming,
                opening,
                kernel:skip_unless(index.less(column, gemm.n)),
                (piece.width == 1 and store_within_pixel or store_across_pixels)(piece, row, column, value),
                kernel:close(),
            }
        end,
    }
    result:finish()
    return gemm
end

return patches
