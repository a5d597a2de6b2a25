-- Taps a stride apart along the width read the same pixels. A step sums a stretch of one row in several images, and
-- fetches its pixels once for all those taps.
local Gemm = require "lib.gemm"
local Product = require "ops.conv_bwd_weights.product"
local index = require "lib.index"
local numbers = require "lib.numbers"
local text = require "lib.text"
local tiled = require "lib.conv.tiled"
local types = require "lib.types"
local values = require "front.values"

local LEAST_PLACES, MOST_PLACES = 4, 16
local USUAL_DEPTH_BYTES = 32
local MOST_STRIDED_CHANNELS = 128

---Only divisors will do. Past the end of a row, zeros would meet pixels that are no padding, and make NaN of Inf.
---@param width integer
---@return integer[] lengths of the stretch, longest first
local function list_places(width)
    local lengths = {}
    for length = MOST_PLACES, 1, -1 do
        lengths[#lengths + 1] = width % length == 0 and (length >= LEAST_PLACES or #lengths == 0) and length or nil
    end
    return lengths
end

---@param problem Problem
---@param target Target
---@return boolean
local function beats_tile(problem, target)
    local conv, diff_dst = problem.conv, tiled.declared(problem, "diff_dst")
    local w, size, pixels = conv.axes[#conv.axes], types.named(diff_dst.type).size, 1
    for _, axis in ipairs(conv.axes) do
        pixels = pixels * axis.output
    end
    local fills_steps = 4 * numbers.round_up(conv.mb, USUAL_DEPTH_BYTES // size) <= 5 * conv.mb
    -- Fetching few channels is slow either way, but `tile` may also have to turn every tap of tf32 over.
    local has_few = conv.groups * conv.ic <= tiled.STORED_RUN
    local has_long_phases = w.kernel > 2 * w.stride and w.output > w.kernel
    local shares_much = w.stride == 1 or has_long_phases and conv.ic <= MOST_STRIDED_CHANNELS
    local saves_fetches = has_few and size == 4 and target.turns_tf32 or not has_few and shares_much
    local could_stay_in_place = size == 2 and tiled.names_planes(diff_dst) and pixels % 8 == 0
    return fills_steps and saves_fetches and not could_stay_in_place and list_places(w.output)[1] >= LEAST_PLACES
end

local PARAMS = text.with(Product.PARAMS, { tile_n = { 16, 32, 48, 64 }, width_block = { most = MOST_PLACES } })
PARAMS.tile_k = nil

---@type Variant
return {
    priority = function(problem, target, given)
        local suits_tile = given.tile_k or given.tile_n and not values.contains(PARAMS.tile_n, given.tile_n)
        return not suits_tile and beats_tile(problem, target) and 11 or 9
    end,
    params = PARAMS,
    build = function(program)
        local depth = Gemm.slide_depth(program, Product.input_type(program), program.declared.diff_weights.type)
        local product = Product.new(program, false)
        local conv, w = product.conv, product.conv.w
        local taps = index.ceil_div(w.kernel + product.idle_taps, w.stride)
        program:require(taps.value > 1 and w.spacing.value == 1, "no taps read the same pixels")
        local given = program.given.width_block
        program:constrain(w.output.value % (given or 1) == 0, "width_block does not divide the width")
        local column_digits =
            text.concat(conv:digits("k", conv.outer_axes), { { "phase", w.stride }, { "ic", product.padded_ic } })
        local IMAGE_BLOCK = program:size("IMAGE_BLOCK", depth)
        local lengths = given and { given } or list_places(w.output.value)
        local gemm = product:plan {
            n = index.volume(column_digits) * taps,
            k = index.round_up(conv.MB, depth) * conv:volume "o",
            slide = { taps = taps.value, depth = IMAGE_BLOCK, places = lengths },
        }
        local WIDTH_BLOCK = program:size("WIDTH_BLOCK", program:param("width_block", gemm.k_strands))
        local step_digits = text.concat(
            { { "first_mb", index.ceil_div(conv.MB, IMAGE_BLOCK), IMAGE_BLOCK } },
            conv:digits("o", conv.outer_axes),
            { { "first_ow", w.output // WIDTH_BLOCK, WIDTH_BLOCK } }
        )
        product:launch(gemm, function(kernel, column, is_stored)
            local names, naming = kernel.names, kernel:digits(column, column_digits)
            local tap = is_stored and names.strand or 0
            return { naming, (kernel:let("kw", tap * w.stride + names.phase - product.idle_taps)) }
        end, function(kernel)
            local names = kernel.names
            return {
                kernel:digits(names.first_k // IMAGE_BLOCK, step_digits),
                kernel:let("mb", names.first_mb + names.within),
                (kernel:let("ow", names.first_ow + names.strand)),
            }
        end)
    end,
}
