-- Chooses the sides of a work-group's tile, so that every tensor's stretches in it are long enough for memory.
local numbers = require "lib.numbers"
local text = require "lib.text"
local units = require "lib.units"

local sides = {}

local WORD, SECTOR, LINE = units.WORD, units.SECTOR, units.LINE
local SHORT_ROW = 768 -- bytes
local SLACK = 1.25 -- by which a tile may pass its size, where sides are no power of two
local MOST_WASTE = 1.125 -- of a dimension, rounded up to whole tiles

---@param tensor Tensor
---@param tile integer[]
---@return integer bytes up to the first part that the tile does not cover
---@return Part? part
local function reach(tensor, tile)
    local bytes = tensor.type.size
    for i = #tensor.parts, 1, -1 do
        local part = tensor.parts[i]
        local steps = numbers.ceil_div(tile[part.dim], part.unit)
        if steps < part.size.value then
            return bytes * steps, part
        end
        bytes = bytes * part.size.value
    end
    return bytes
end

---@param tensor Tensor
---@param tile integer[]
---@return integer bytes of it in the tile
local function volume(tensor, tile)
    local bytes = tensor.type.size
    for dim, padded in ipairs(tensor.padded) do
        bytes = bytes * (padded and tile[dim] or 1)
    end
    return bytes
end

---@param tensors Tensor[] the output first
---@param tile integer[]
---@return integer bytes that a work-group has under way. Writes count half, since nothing waits for them
local function weigh(tensors, tile)
    local held = 0
    for i = 2, #tensors do
        held = held + volume(tensors[i], tile)
    end
    return math.max(held, volume(tensors[1], tile) // 2)
end

---@param tensors Tensor[] the output first
---@param tile integer[]
---@return integer? dim that would lengthen the shortest stretches
---@return number lines that those fill
local function neediest(tensors, tile)
    local least, dim = math.huge, nil
    for i, tensor in ipairs(tensors) do
        local bytes, part = reach(tensor, tile)
        -- Rows of the output that are out of line need a halo (see tile.lua), unless the tile takes them whole.
        local row = i == 1 and part and part.size.value * part.stride.value * tensor.type.size or 0
        local lines = bytes / (row % SECTOR == 0 and LINE or row <= SHORT_ROW and math.max(row, 2 * LINE) or 2 * LINE)
        if part and lines < least then
            least, dim = lines, part.dim
        end
    end
    return dim, least
end

---@param tensors Tensor[] of a tile
---@param dim integer
---@return integer block the largest
---@return integer size with the most padding
function sides.survey(tensors, dim)
    local block, size = 1, 1
    for _, tensor in ipairs(tensors) do
        block = numbers.lcm(block, tensor:block_of(dim))
        size = math.max(size, tensor.padded[dim] and tensor.padded[dim].value or 1)
    end
    return block, size
end

---Lengthens the shortest stretches, one doubling at a time.
---@param tensors Tensor[]
---@param usual integer
---@param most integer
---@return integer[] tile
local function grow(tensors, usual, most)
    local tile = text.filled(#tensors[1].dims, 1)
    while true do
        local dim, lines = neediest(tensors, tile)
        if not dim then
            return tile
        end
        local limit, _, size = SLACK * (lines < 1 and most or usual), sides.survey(tensors, dim)
        local whole, doubled = text.with(tile, { [dim] = size }), text.with(tile, { [dim] = 2 * tile[dim] })
        if size <= 3 * tile[dim] and weigh(tensors, whole) <= limit then
            tile = whole
        elseif weigh(tensors, doubled) <= limit then
            tile = doubled
        else
            return tile
        end
    end
end

---A row that starts within a word takes one more. So that its words stay a power of two, the tile gives one up.
---@param tensors Tensor[]
---@param tile integer[]
local function leave_room_to_step_back(tensors, tile)
    local _, written = reach(tensors[1], tile)
    for i = 2, #tensors do
        local bytes, part = reach(tensors[i], tile)
        local size, is_free = tensors[i].type.size, part and not (written and written.dim == part.dim)
        if part and is_free and part.stride.value == 1 and part.size.value * size % WORD ~= 0 then
            local is_round = bytes >= LINE and bytes == numbers.power_below(bytes)
            local has_no_blocks = sides.survey(tensors, part.dim) == 1
            tile[part.dim] = tile[part.dim] - (is_round and has_no_blocks and WORD // size or 0)
        end
    end
end

---@param tensors Tensor[] the output first, then the large operands. Their blocks are powers of two
---@param usual integer bytes in a tile
---@param most integer bytes, while some stretch is shorter than a line
---@return integer[] tile by dimension
---@return integer bytes
function sides.choose(tensors, usual, most)
    local tile, narrowest = grow(tensors, usual, most), SECTOR
    for _, tensor in ipairs(tensors) do
        narrowest = math.min(narrowest, tensor.type.size)
    end
    for dim, side in ipairs(tile) do -- even out what would leave the last tile nearly empty
        local block, size = sides.survey(tensors, dim)
        if numbers.round_up(size, side) > size * MOST_WASTE then
            local even = numbers.round_up(numbers.even_part(size, side), math.max(block, SECTOR // narrowest))
            local is_whole = size < 2 * side and weigh(tensors, text.with(tile, { [dim] = size })) <= most
            tile[dim] = is_whole and size or math.min(even, side)
        end
    end
    if tensors[1].type.size == 1 then -- whose tiles are the tightest on registers
        leave_room_to_step_back(tensors, tile)
    end
    return tile, weigh(tensors, tile)
end

return sides
