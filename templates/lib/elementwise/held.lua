-- An operand's part of a tile, in local memory. It has no blocks there, and is aligned as in global memory, so that
-- whole words go in, and an element's place is a sum of its coordinates' multiples.
local Pack = require "lib.pack"
local Stretches = require "lib.elementwise.stretches"
local View = require "lib.view"
local index = require "lib.index"
local numbers = require "lib.numbers"
local places = require "lib.elementwise.places"
local text = require "lib.text"
local types = require "lib.types"
local units = require "lib.units"

---@class Held
---@field tile Tile
---@field tensor Tensor
---@field stretches Stretches
---@field sides Expr[] with the halo
---@field pack Pack how it is read
---@field runs Expr in a stretch
---@field word integer elements that go to local memory together
---@field is_raw boolean words pass the ends of its rows, so each stretch is kept as it is
---@field steps_back boolean to the word in which each stretch starts
---@field along integer the dimension of the output's runs
---@field run integer their length
---@field piece integer elements of one that come out together
---@field pitches integer[] by dimension
---@field skew integer elements of padding after each `run` steps along the output
---@field count integer elements in all
local Held = {}
Held.__index = Held

local WORD, CHUNK = units.WORD, units.CHUNK
local SHORT_STRETCH = 512 -- bytes, beside which another work-group soon reads

---@param tile Tile
---@param tensor Tensor
---@return Held held still to be given a `run` and laid out
function Held.new(tile, tensor)
    local stretches, output = Stretches.of(tensor, tile.sides, tile.halo), tile.tensors[1]
    local word, length = math.max(WORD // tensor.type.size, 1), stretches.length.value
    local has_words = tensor:has_runs(assert(tensor:innermost()).dim, word) and length % word == 0
    local is_raw = not has_words and tensor:blocks() == "" and length >= word
    word = (has_words or is_raw) and word or 1
    local aligned = numbers.gcd(numbers.gcd(tensor.count.value, length), stretches.alignment)
    local width = math.max(numbers.gcd(CHUNK // tensor.type.size, aligned), word)
    local steps_back, along = stretches.alignment % width ~= 0, assert(output:innermost()).dim
    return setmetatable({
        tile = tile,
        tensor = tensor,
        stretches = stretches,
        sides = places.shifted(tile.sides, tile.halo),
        pack = Pack.new(tile.kernel, width),
        runs = index.ceil_div(stretches.length + (steps_back and width - 1 or 0), width),
        word = word,
        is_raw = is_raw,
        steps_back = steps_back,
        along = along,
        piece = has_words and tensor:has_runs(along, word) and output:has_runs(along, word) and word or 1,
    }, Held)
end

---@param padding integer[] by dimension: words added to its pitch
---@param skew integer words
---@return Held
function Held:laid_out(padding, skew)
    local inner, pitches = assert(self.tensor:innermost()), text.filled(#self.sides, 0)
    for _, digit in ipairs(self.is_raw and self.stretches.within or { inner }) do
        pitches[digit.dim] = self.is_raw and digit.stride.value or 1
    end
    local count = self.is_raw and self.runs.value * self.pack.width or self.sides[inner.dim].value
    skew = pitches[self.along] == 0 and skew * self.word or 0
    for i = #self.tensor.parts, 1, -1 do
        local part = self.tensor.parts[i]
        local dim, side = part.dim, self.sides[part.dim].value
        if pitches[dim] == 0 and side > 1 then
            local phase = self.is_raw and part.stride.value or 0
            pitches[dim] = count + (phase - count) % self.word + (padding[dim] or 0) * self.word
            count = side * pitches[dim] + (dim == self.along and side // self.run * skew or 0)
        end
    end
    local held = text.with(self, { pitches = pitches, skew = skew })
    local last = text.map(self.sides, function(side) -- which lies further where only the output has padding
        return side.value - 1
    end)
    held.count = math.max(count, held:place(last) + 1) + self.word - 1 -- it may start within a word
    held.count = numbers.round_up(held.count, CHUNK // self.tensor.type.size)
    return held
end

---@generic T: Index
---@param coords T[] from the start of the halo
---@return T place
function Held:place(coords)
    local place = self.skew > 0 and coords[self.along] // self.run * self.skew or 0
    for dim, pitch in ipairs(self.pitches) do
        place = coords[dim] * pitch + place
    end
    return place
end

---@generic T: Index
---@param start T[] of a stretch
---@param place T within it
---@return T place in local memory
function Held:place_along(start, place)
    return self.is_raw and self:place(start) + place or self:place(places.advance(self.stretches.within, place, start))
end

---@param place Expr|string
---@param length integer elements
---@return string lvalue
function Held:at(place, length)
    return (length > 1 and "*(local uint *)(%s_tile + %s)" or "%s_tile[%s]"):format(self.tensor.name, place)
end

---@return boolean whether the output has places in the tile for which nothing is fetched
function Held:lacks_padding()
    for dim, padded in ipairs(self.tensor.padded) do
        local reached = math.min(self.sides[dim].value, self.tile.tensors[1].padded[dim].value)
        if padded and padded.value < reached then
            return true
        end
    end
    return false
end

---Statements that bring it into local memory.
---@return string
function Held:fetch()
    local is_short = self.stretches.length.value * self.tensor.type.size <= SHORT_STRETCH
    local env = { held = self, tile = self.tile, View = View, types = types, advice = is_short and "ahead" }
    return self.tile.kernel:render("lib/elementwise/fetch.cl", env)
end

---Where the pack's `element` lies. A run meets at most one skew, so that is a choice rather than a division.
---@param pack Pack
---@param coords Expr[]
---@param rows? TwoRows
---@return Case[]
function Held:find(pack, coords, rows)
    local name, here = self.tensor.name, rows and rows.here or coords
    local origin, first, own = self.tile.kernel.names[name .. "_origin"], here[self.along]:split(pack.element)
    local is_straight = tostring(own) == tostring(pack.element) and (not rows or rows.dim == self.along)
    local chooses_skew, cases = self.skew > 0 and is_straight, {}
    local layout = chooses_skew and text.with(self, { skew = 0 }) or self
    local place = origin + layout:place(here) + (chooses_skew and first // self.run * self.skew or 0)

    local function add(suffix, condition, at)
        cases[#cases + 1] = not condition.never and { name = name .. suffix, condition = condition, place = at } or nil
    end
    if rows then
        add("_next", index.at_least(pack.element, rows.count), origin + layout:place(rows.next))
    end
    if chooses_skew then
        add("_skewed", index.at_least(pack.element, self.run - first % self.run), place + self.skew)
    end
    add("_here", index.TRUE, place)
    return cases
end

---Statements that declare the values for one of the output's runs.
---@param pack Pack
---@param coords Expr[] from the start of the halo
---@param rows? TwoRows
---@return string
---@return string variable
function Held:take(pack, coords, rows)
    local env = { held = self, pack = pack, cases = self:find(pack, coords, rows), places = places, text = text }
    return pack.kernel:render("lib/elementwise/take.cl", env), self.tensor.name .. "_run"
end

return Held
