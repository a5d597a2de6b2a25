-- How a work-group's tile lies in one tensor: as stretches of consecutive elements.
local index = require "lib.index"
local numbers = require "lib.numbers"
local places = require "lib.elementwise.places"
local text = require "lib.text"

---@class Stretches
---@field tensor Tensor
---@field within Part[] digits of a place in a stretch, outermost first, with the sizes that they have in the tile
---@field between Part[] digits that tell the stretches apart
---@field top? Part the tensor's own part for the first of `within`
---@field halo integer[] by dimension, the tile's, where it is made of whole stretches
---@field back Expr elements at the start of each that belong to the halo
---@field length Expr of each
---@field count Expr
---@field alignment integer elements that divide where each starts, in any tile; 0 if there is only the buffer's start
local Stretches = {}
Stretches.__index = Stretches

---@param tensor Tensor
---@param sides Expr[] of the tile, by dimension. Each divides the blocks along it, or is a multiple of them
---@param halo integer[] likewise, in whole blocks
---@return Stretches
function Stretches.of(tensor, sides, halo)
    local within, between, top, back = {}, {}, nil, index.of(0)
    local length, goes_on, alignment = index.of(1), true, tensor.base.value
    for i = #tensor.parts, 1, -1 do
        local part = tensor.parts[i]
        local steps = index.ceil_div(sides[part.dim], part.unit)
        local before = part.is_block and 0 or halo[part.dim] // part.unit
        local is_cut = steps.value < part.size.value or before > 0
        local digit = is_cut and text.with(part, { size = steps + before }) or part
        if part.size.value > 1 and goes_on and part.stride.value == length.value then
            table.insert(within, 1, digit)
            top, length, goes_on, back = part, digit.size * length, not is_cut, before * part.stride
            halo = text.with(halo, { [part.dim] = part.is_block and halo[part.dim] or 0 })
            alignment = numbers.gcd(alignment, is_cut and numbers.gcd(steps.value, before) * part.stride.value or 0)
        elseif part.size.value > 1 or before > 0 then
            between = text.concat(digit.size.value > 1 and { digit } or {}, between)
            goes_on, alignment = false, numbers.gcd(alignment, part.stride.value)
        end
    end
    local self = { tensor = tensor, within = within, between = between, top = top, halo = halo, back = back }
    self.length, self.count, self.alignment = length, places.volume(between), alignment
    return setmetatable(self, Stretches)
end

---@generic T: Index
---@param number T
---@return T[] coords of that stretch's start, from the start of the halo
function Stretches:start_of(number)
    return places.advance(self.between, number, text.filled(#self.halo, 0))
end

---@param corner Expr[] the tile's
---@param start Index[] see `start_of`
---@return Condition exists for the stretch as a whole
---@return Expr before how many elements its row has before it; fewer than none if it begins outside
---@return Expr left and how many from its start on
function Stretches:locate(corner, start)
    local top, coords = self.top, places.shifted(places.shifted(corner, start), self.halo, -1)
    if not top or top.is_block then
        return self.tensor:at(coords).guard, index.of(0), self.length
    end
    local before = corner[top.dim] // top.unit * top.stride - self.back
    return self.tensor:at(coords, top.dim).guard, before, top.size * top.stride - before
end

return Stretches
