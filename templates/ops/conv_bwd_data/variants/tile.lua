-- The data gradient as a matrix product: pixels by result channels, summed over taps and channels, by stride phase.
local Conv = require "lib.conv"
local Gathering = require "ops.conv_bwd_data.gathering"
local Gemm = require "lib.gemm"
local Phases = require "ops.conv_bwd_data.phases"
local Result = require "ops.conv_bwd_data.result"
local index = require "lib.index"
local text = require "lib.text"
local tiled = require "lib.conv.tiled"

local MOST_CACHE_FILLS = 1.5

---@param axis Axis
---@return Expr step between the taps of one phase
local function tap_step(axis)
    return (select(2, Conv.taps_reaching(axis, axis.input)))
end

---Phases that go one after another, the longest first, keep the compute units evenly busy. But each passes over both
---tensors, which must then stay in the cache.
---@param gemm Gemm
---@param input Operand
---@param output Operand
---@return boolean
local function is_better_apart(gemm, input, output)
    local program, from, to = gemm.program, input.tensor, output.tensor
    local bytes = 1.0 * from.count.value * from.type.size + to.count.value * to.type.size
    local has_waves = gemm:count_tiles(gemm.tile) > program.settings.compute_units
    return has_waves and bytes <= MOST_CACHE_FILLS * program:cache_size()
end

---@type Variant
return {
    priority = 10,
    params = text.with(tiled.PARAMS, { phases = { "apart", "together" } }),
    build = function(program)
        local conv = Conv.new(program):bundled(Gemm.smallest_side(program) // 2)
        local input, weights, input_type = tiled.data_operands(conv, Result.buffers(conv))
        Result.require_plain_sums(conv)
        local axes, volume, phases = conv.axes, index.volume, Phases.new(conv)
        local piece = input_type.size < 4 and tiled.pixel_piece(input, input_type, function(axis)
            return phases:maps_pixels(axis)
        end)
        local has_planar_input = piece and tiled.reads_in_place(program, phases.has_one)
        if not has_planar_input then
            input, piece = tiled.with_channels_inside(input, input_type, true)
        end
        local result = Result.new(conv, "n*c")
        local channels = result:written_channels()
        local may_gather = Gemm.gathers(program) and not (conv.unbundled and input_type.is_float)
        local gathering = may_gather and Gathering.new(phases, result.output, has_planar_input and piece or 1) or nil
        local stored_rows = phases:run_in_planes(result.output, gathering ~= nil)
        gathering = stored_rows and gathering
        local scatters = result.output:is_planar() and not stored_rows
        result:detour_if(scatters or not result.output:is_covered_by { ic = channels.value })

        local padded_oc = index.round_up(conv.OC, Gemm.run_length(program, input_type))
        local taps = tiled.digits(axes, "tap_", function(axis)
            return index.ceil_div(axis.kernel, tap_step(axis))
        end)
        local fills_lines = tiled.fills_lines(conv.OC.value, input_type)
        local phase_count = phases.has_one and 1 or volume(phases.digits).value
        local gemm = Gemm.new(program, {
            m = volume(phases.places),
            n = channels,
            k = volume(taps) * padded_oc,
            batches = conv.G.value * phase_count,
            mean_depth = conv:volume("k").value / (volume(taps).value * phase_count),
            fills_lines = fills_lines,
            a_type = input_type,
            b_type = weights.tensor.type,
            is_k_major = true,
            has_crossed_a = has_planar_input or nil,
            a_piece = piece or nil,
            a_alignment = input:row_alignment(),
            b_alignment = weights:row_alignment(),
            has_false_zeros = conv.unbundled ~= nil,
            repeats = not (phases.has_one or has_planar_input or stored_rows) and fills_lines and conv.MB.value or nil,
            stored_rows = stored_rows,
            gathering = gathering,
            stored_columns = result.destination:longest_channel_run(),
            result_type = result.output.tensor.type.name,
            result_spread = phases.has_one and volume(phases.digits).value or 1,
        })

        local order = is_better_apart(gemm, input, result.output) and "apart" or "together"
        local are_apart = phase_count > 1 and program:param("phases", order) == "apart"

        ---@param kernel Kernel
        ---@param k Expr
        local function name_tap(kernel, k)
            return {
                kernel:digits(k, { { "tap", volume(taps) }, { "oc", padded_oc } }),
                kernel:digits(kernel.names.tap, taps),
            }
        end
        gemm:launch {
            summary = "Each work-group computes a tile of pixels by channels, within one stride phase.",
            outer_digits = text.concat(are_apart and phases:ranks() or {}, { { "g", conv.G } }),
            inner_digits = are_apart and {} or phases:ranks(),
            depth = function(kernel)
                local lines = text.map(axes, function(axis)
                    return phases:declare_taps(kernel, axis)
                end)
                taps = tiled.digits(axes, "tap_", function(axis)
                    return kernel.names["taps_" .. axis.name]
                end)
                return lines, volume(taps) * padded_oc
            end,
            a = function(kernel, place, k)
                local names, lines = kernel.names, { tiled.name_pixel(gemm, place, phases.places), name_tap(kernel, k) }
                table.insert(
                    lines,
                    tiled.let_each(kernel, axes, "o", function(axis)
                        local back = names["tap_" .. axis.name] * (tap_step(axis) * axis.spacing // axis.stride)
                        return names["place_" .. axis.name] + names["shift_" .. axis.name] - back
                    end)
                )
                return lines, input:at(kernel)
            end,
            b = function(kernel, ic, k)
                local names, lines = kernel.names, name_tap(kernel, k)
                table.insert(
                    lines,
                    tiled.let_each(kernel, axes, "k", function(axis)
                        local tap = names["first_k" .. axis.name] + names["tap_" .. axis.name] * tap_step(axis)
                        return tap, { hi = axis.kernel.value - 1 }
                    end)
                )
                return lines, weights:at(kernel, { ic = ic })
            end,
            store = function(pack, place, ic, sums)
                local store = stored_rows and sums and phases.store_in_plane or phases.store_channels
                local gather = gathering and function(run)
                    return gathering:view(gemm, ic, run)
                end
                return { tiled.name_pixel(gemm, place, phases.places), store(phases, result, pack, ic, sums, gather) }
            end,
            write_out = gathering and function()
                return gathering:write_out(gemm)
            end,
        }
        result:finish()
    end,
}
