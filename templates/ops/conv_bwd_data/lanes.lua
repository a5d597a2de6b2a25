-- The lane skeleton: each item computes a few pixels of one row, all of one stride phase, so that they share taps.
-- Operands are multiplied a word at a time: four int8, two 16-bit floats or one f32.
local Conv = require "lib.conv"
local LaneTile = require "lib.lanes"
local Operand = require "lib.conv.operand"
local Result = require "ops.conv_bwd_data.result"
local index = require "lib.index"
local numbers = require "lib.numbers"
local text = require "lib.text"
local types = require "lib.types"

local lanes = {}

---@type table<string, Choices>
lanes.PARAMS = { width_block = { most = 16 }, ic_blocks = { 1, 2, 3, 4 }, staging = { "none", "local" } }

local BUNDLED_CHANNELS = 16

---@class DataLayouts
---@field activations string
---@field few_channels? boolean lanes run along the summed channels, and each block is one result channel

---The words of a row that lie together in memory, up to `most`.
---@param tensor Tensor
---@param per_word integer
---@param most integer
local function consecutive_words(tensor, per_word, most)
    local inner = tensor:innermost()
    return inner and inner.is_block and math.min(math.max(inner.size.value // per_word, 1), most) or most
end

---@param program Program
---@param layouts DataLayouts
function lanes.build(program, layouts)
    local Tile, conv = LaneTile.of(program), Conv.new(program)
    Result.require_plain_sums(conv)
    local input_name = Result.buffers(conv)
    -- Floats that meet a bundle's zeros may have to be summed again, which a sub-group's lanes could not do apart.
    if not (Tile.is_sub_group and Result.sum_type(conv).is_float) then
        conv = conv:bundled(BUNDLED_CHANNELS)
    end
    program:require(not (layouts.few_channels and conv.unbundled), "bundles of its groups fill the lanes better")
    local input_type, weights_type = types.common(program.declared[input_name].type, program.declared.weights.type)
    local per_word = 4 // input_type.size
    local word_block = per_word > 1 and per_word .. "o" or ""
    local input = Operand.bind(conv, input_name, "o", layouts.activations)
    if input:is_planar() and conv.OC.value % per_word == 0 then
        input = input:repacked("n*c", input_type)
    end
    input = input:with_channel_runs(per_word, per_word > 1 and ("n*C%dc"):format(per_word) or "n*c", input_type)
    local result = Result.new(conv, layouts.activations)

    local columns = index.ceil_div(conv.w.input, conv.w.stride)
    local channels = result:written_channels().value
    local shape = Tile.mmad_shape(program, columns.value, channels, input_type)
    local words = numbers.ceil_div(conv.OC.value, per_word)
    local weights_pattern, chunk_words, ic_tile
    if layouts.few_channels then
        shape.blocks, shape.rows = conv.IC.value, numbers.clamp(16 // conv.IC.value, 1, columns.value)
        weights_pattern, chunk_words, ic_tile = ("i*O%do"):format(shape.lanes * per_word), shape.lanes, conv.IC.value
    else
        shape.blocks = program:param("ic_blocks", shape.blocks)
        local blocks
        blocks, chunk_words = Tile.mmad_weights(shape.lanes, consecutive_words(input.tensor, per_word, words))
        local has_oc_blocks = chunk_words * per_word > 1
        weights_pattern, ic_tile =
            (has_oc_blocks and "IO*" or "Io*") .. blocks .. word_block, shape.blocks * shape.lanes
    end
    shape.rows = program:param("width_block", shape.rows)
    local weights = Operand.bind(conv, "weights", "k", conv.unbundled and "i*o" or weights_pattern)
    weights = (conv.unbundled and weights.block_diagonal or weights.in_layout)(weights, weights_pattern, weights_type)
    local covered = { ic = layouts.few_channels and 1 or numbers.round_up(channels, ic_tile) }
    result:detour_if(not result.output:is_covered_by(covered) or result.output:is_planar() and not layouts.few_channels)

    local ic_tiles = layouts.few_channels and 1 or numbers.ceil_div(channels, ic_tile)
    program:define {
        { "IC_TILE", ic_tile },
        { "IC_TILES", ic_tiles },
        { "OC_CHUNK", chunk_words * per_word },
        { "WIDTH_BLOCK", shape.rows },
        { "WIDTH_BLOCKS", numbers.ceil_div(columns.value, shape.rows) },
    }
    local is_staged = Tile.stage_locally and not layouts.few_channels and program:param("staging", "none") == "local"
    local summary = ("Each item computes %d channels of %d pixels in one row."):format(ic_tile, shape.rows)
    local tile = Tile:new(
        program,
        summary,
        shape,
        Result.sum_type(conv),
        is_staged and numbers.largest_divisor(ic_tiles, 4) or 1
    )
    tile.kernel:launch(tile.kernel:render("ops/conv_bwd_data/lanes.cl", {
        conv = conv,
        tile = tile,
        input = input,
        weights = weights,
        result = result,
        text = text,
        per_word = per_word,
        words = words,
        chunk_words = chunk_words,
        is_staged = is_staged or false,
        few_channels = layouts.few_channels or false,
    }))
    result:finish()
end

---Whether the spec gives either activation tensor a layout with blocks of channels.
---@param problem Problem
---@return boolean
function lanes.names_blocks(problem)
    for _, tensor in ipairs(problem.tensors) do
        if (tensor.name:find "src$" or tensor.name:find "dst$") and (tensor.tag or ""):find "B" then
            return true
        end
    end
    return false
end

return lanes
