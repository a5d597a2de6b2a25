-- A work-group's tile of the output, a box of coordinates, and how its threads share the runs of a tensor there.
-- A write to part of a sector makes the device read the rest, and takes several times as long. So the output's
-- stretches step back to where a sector begins. Short ones then end early too, and the tile gains a halo.
local Stretches = require "lib.elementwise.stretches"
local index = require "lib.index"
local numbers = require "lib.numbers"
local places = require "lib.elementwise.places"
local sides = require "lib.elementwise.sides"
local text = require "lib.text"
local units = require "lib.units"

---@class Tile
---@field kernel Kernel
---@field tensors Tensor[] the output, then those that are held in local memory
---@field sides Expr[]
---@field halo integer[] by dimension: coordinates before the tile's own that go with it
---@field has_halo boolean
---@field written Stretches the output's
---@field alignment integer elements that divide where each of those starts, up to a sector
---@field sector integer elements, at multiples of which they are made to start; 1 where they do anyway
---@field corner Expr[] once it is named
local Tile = {}
Tile.__index = Tile

local SECTOR = units.SECTOR
local LONG_STRETCH = 1024 -- bytes, from which parts of sectors at the ends do not matter
local HALO_STEP = 4 -- coordinates, so that a halo moves no operand's place within a word
local LEAST_BUSY = 0.75 -- of the threads

---@param kernel Kernel
---@param tensors Tensor[]
---@param lengths Expr[] of the sides
---@return Tile
function Tile.new(kernel, tensors, lengths)
    local size, halo = tensors[1].type.size, text.filled(#lengths, 0)
    local written, sector = Stretches.of(tensors[1], lengths, halo), SECTOR // size
    local top, length, alignment = written.top, written.length.value, numbers.gcd(written.alignment, sector)
    local steps_back, has_halo = top ~= nil and alignment < sector, false
    if top and steps_back and not top.is_block and top ~= written.within[1] then
        local block = sides.survey(tensors, top.dim)
        has_halo = length % sector == 0 and length * size < LONG_STRETCH and lengths[top.dim].value >= block
        local reach = numbers.ceil_div(sector, top.stride.value) * top.unit
        halo[top.dim] = has_halo and numbers.round_up(reach, math.max(block, HALO_STEP)) or 0
    end
    local tile = { kernel = kernel, tensors = tensors, sides = lengths, halo = halo, has_halo = has_halo }
    tile.written, tile.alignment, tile.sector = written, alignment, steps_back and sector or 1
    return setmetatable(tile, Tile)
end

---Gives each work-group a tile. Those that share a block follow each other, since they also share lines.
---@return string
function Tile:name_corner()
    local kernel, output, digits, in_blocks = self.kernel, self.tensors[1], {}, {}
    for _, part in ipairs(output.parts) do
        if not part.is_block then
            local dim, label, side = part.dim, output.labels[part.dim], self.sides[part.dim]
            local block, size = sides.survey(self.tensors, dim), output.padded[dim] + math.max(self.halo[dim] - 1, 0)
            local is_cut = block > side.value and size.value > block
            local step = is_cut and block or side
            table.insert(digits, { (is_cut and "block_" or "first_") .. label, index.ceil_div(size, step), step })
            in_blocks[#in_blocks + 1] = is_cut and { "in_block_" .. label, block // side, side } or nil
        end
    end
    local lines, names = { kernel:each_group(text.concat(digits, in_blocks)) }, kernel.names
    self.corner = text.map(output.labels, function(label)
        if names["block_" .. label] then
            table.insert(lines, (kernel:let("first_" .. label, names["block_" .. label] + names["in_block_" .. label])))
        end
        return names["first_" .. label]
    end)
    return text.join(lines)
end

---@param tensor Tensor
---@param coords Index[] from the corner
---@return Expr
function Tile:offset_of(tensor, coords)
    return tensor:at(self.corner).offset + tensor:at(coords).offset - tensor.base
end

---@param runs Expr in each stretch
---@param count Expr of stretches
---@param together integer stretches of which a pass had better take a multiple
---@return integer threads that work. The rest stand by, if that leaves each at the same run in every pass
function Tile:count_busy(runs, count, together)
    local threads = self.kernel.group_size
    for _, period in ipairs { runs.value * together, runs.value } do
        local busy = threads - threads % period
        if runs.value * count.value > threads and busy >= threads * LEAST_BUSY then
            return busy
        end
    end
    return threads
end

---Opens a loop over a thread's passes, and names each one's `stretch` and its `run` there.
---@param runs Expr
---@param count Expr
---@param together? integer see `count_busy`
---@return string
---@return Condition has_run
---@return Expr passes
function Tile:each_run(runs, count, together)
    local kernel, threads, total = self.kernel, self:count_busy(runs, count, together or 1), count * runs
    local passes = index.ceil_div(total, threads)
    local opening = kernel:unrolled("pass", passes, true)
    kernel:keep_apart(kernel.names.pass)
    local number, is_alone = kernel.names.pass * threads + kernel.names.thread, count.value == 1
    local naming = text.join {
        opening,
        kernel:let("stretch", is_alone and 0 or number // runs),
        (kernel:let("run", is_alone and number or number % runs)),
    }
    return naming, index.less(kernel.names.thread, threads) & index.less(number, total), passes
end

---Names an `offset` that has stepped back, and so is better aligned than the algebra can see.
---@param value Expr
---@param multiple integer
---@return string
function Tile:name_offset(value, multiple)
    local kernel = self.kernel
    local rest, constant = kernel:split_constant(value)
    if constant.multiple % multiple ~= 0 then
        rest, constant = value, index.of(0)
    end
    local range = { lo = rest.lo, hi = rest.hi, multiple = multiple }
    local declaration, variable = kernel:declare("offset", tostring(rest), range)
    kernel.names.offset = variable + constant
    return declaration
end

---Where the elements of one of the output's runs lie, from the start of the halo.
---@param pack Pack
---@param start Index[] of its stretch
---@param place Expr from there
---@return Lines
---@return Expr[]
---@return TwoRows?
function Tile:locate_run(pack, start, place)
    local parts, top, length = self.written.within, self.written.top, self.written.length
    if top and self.has_halo then
        local steps = self.halo[top.dim] // top.unit
        parts = text.with(parts, { text.with(parts[1], { size = parts[1].size + steps }) })
        place = place + steps * top.stride
    elseif top and (place.multiple % pack.width ~= 0 or length.value % pack.width ~= 0) then
        -- What a run has beyond one end of the stretch goes round to the other, and so stays within the tile.
        local laps = numbers.ceil_div(-math.min(place.lo, 0), length.value)
        parts = text.concat({ text.with(top, { size = index.of(laps + 2), unit = 0 }) }, parts)
        place = place + laps * length
    end
    return places.locate(pack, parts, place, start, self.tensors[1].labels)
end

return Tile
