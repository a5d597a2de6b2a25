-- From a run's position, in an order that parts give, to its elements' coordinates.
local index = require "lib.index"
local text = require "lib.text"

local places = {}

---A run that may pass from the end of one row into the next. A row is the fewest inner parts that are as long as a run.
---@class TwoRows
---@field here Expr[] coordinates of the run's elements, as if its first row went on
---@field next Expr[] as if the next one began early enough
---@field count Expr elements that the first has left
---@field dim integer that goes along the rows
---@field length Expr of a row
---@field parts Part[] of a row
---@field column Expr where the run starts in the first

---@param parts Part[]
---@return Expr
function places.volume(parts)
    return index.product(text.map(parts, function(part)
        return part.size
    end))
end

---@generic T: Index
---@param coords T[]
---@param by Index[]
---@param sign? -1
---@return T[]
function places.shifted(coords, by, sign)
    return text.map(coords, function(coord, dim)
        return coord + by[dim] * (sign or 1)
    end)
end

---@generic T: Index
---@param parts Part[]
---@param position T whose digits they are; never negative
---@param coords T[]
---@return T[] coords moved by those digits
function places.advance(parts, position, coords)
    local is_number, moved = not index.is_expr(position), table.move(coords, 1, #coords, 1, {})
    local place = 1 ---@type Index
    for i = #parts, 1, -1 do
        local part, digit, size = parts[i], position // place, is_number and parts[i].size.value or parts[i].size
        moved[part.dim] = (i > 1 and digit % size or digit) * part.unit + moved[part.dim]
        place = size * place
    end
    return moved
end

---The same for `first + own`, with carries, so that the long divisions are those of `first` alone.
---@param parts Part[]
---@param first Expr
---@param own Expr
---@param coords Index[]
---@return Expr[]
local function carry(parts, first, own, coords)
    local moved = text.map(coords, function(coord)
        return index.of(coord)
    end)
    for i = #parts, 1, -1 do
        local part, size = parts[i], parts[i].size
        local low = first % size + own % size
        moved[part.dim] = (i > 1 and low % size or first + own) * part.unit + moved[part.dim]
        first, own = first // size, own // size + low // size
    end
    return moved
end

---Names each coordinate, keeping the part that differs within the run outside the name, where the pack can see it.
---@param pack Pack
---@param coords Expr[]
---@param labels string[]
---@param prefix? string
---@return Lines
---@return Expr[]
function places.name(pack, coords, labels, prefix)
    local lines = {}
    local named = text.map(coords, function(coord, dim)
        local shared = coord:split(pack.element):split(pack.lane)
        local declaration, variable = pack.kernel:let((prefix or "") .. labels[dim], shared)
        table.insert(lines, declaration)
        return variable + (coord - shared)
    end)
    return lines, named
end

---@param parts Part[]
---@param length integer of a run
---@return integer position of a row's outermost part
function places.find_row(parts, length)
    local position, volume = #parts + 1, 1
    while position > 1 and volume < length do
        position, volume = position - 1, volume * parts[position - 1].size.value
    end
    return math.min(position, #parts)
end

---Where the elements of a run lie that need not keep within the parts' ends.
---@param pack Pack
---@param parts Part[]
---@param first Expr the run's position; never negative
---@param origin Index[] the coordinates of position 0
---@param labels string[]
---@return Lines
---@return Expr[] coords
---@return TwoRows? rows the same in a cheaper form, if the run may pass the end of a row
function places.locate(pack, parts, first, origin, labels)
    local kernel, top = pack.kernel, places.find_row(parts, pack.length)
    local outer, inner = table.move(parts, 1, top - 1, 1, {}), table.move(parts, math.max(top, 1), #parts, 1, {})
    local length, lines = places.volume(inner), {} ---@type Expr, Lines[]
    local row, column = index.of(0), first
    if top > 1 then
        lines[1], row = kernel:let("row", first // length, { hi = places.volume(outer).value - 1 })
        lines[2], column = kernel:let("column", first % length)
    end
    local along = carry(inner, column, pack.index, origin)
    local naming, here = places.name(pack, places.advance(outer, row, along), labels)
    table.insert(lines, naming)
    if top <= 1 or column.hi + pack.length <= length.value then
        return lines, here
    end
    local rows = { here = here, dim = inner[1].dim, length = length, parts = inner, column = column }
    along[rows.dim] = along[rows.dim] - inner[1].size * inner[1].unit
    local following = index.min(row + 1, places.volume(outer) - 1) -- past the last, any row will do
    lines[4], rows.next = places.name(pack, places.advance(outer, following, along), labels, "next_")
    lines[5], rows.count = kernel:let("in_row", length - column)
    local has_passed = (column + pack.index) // length
    local coords = text.map(here, function(coord, dim)
        local declaration, step = kernel:let(labels[dim] .. "_step", rows.next[dim] - coord)
        table.insert(lines, declaration)
        return coord + has_passed * step
    end)
    return lines, coords, rows
end

---@param output Tensor
---@param rows TwoRows
---@param origin Index[] what their coordinates count from
---@return Condition? inside holds for all of a run's elements if it meets no padding in either row
function places.inside_both(output, rows, origin)
    if output:is_padded(rows.dim) then
        return nil
    end
    local here, following = places.shifted(rows.here, origin), places.shifted(rows.next, origin)
    local in_first, in_next = output:at(here, rows.dim), output:at(following, rows.dim)
    return in_first.inside:given(in_first.guard) & in_next.inside:given(in_next.guard)
end

---@alias Case { name: string, place: Expr, condition?: Condition }

---An element's place, from the first case that holds. Each start is worked out once, and what all cases add for the
---element stays outside the choice, where it becomes a constant in the access.
---@param pack Pack
---@param cases Case[] the last has no condition
---@param pointer? string to add to each start, where adding it after the choice would take 64-bit arithmetic
---@return Lines declarations
---@return string start
---@return Expr added
function places.choose(pack, cases, pointer)
    local _, added = cases[#cases].place:split(pack.element)
    local lines, choice = {}, nil
    for i = #cases, 1, -1 do
        local condition, start = cases[i].condition or index.TRUE, cases[i].place - added
        local shared, own = start:split(pack.element)
        local declaration, variable = pack.kernel:let(cases[i].name, shared)
        local written = text.join({ pointer or false, tostring(variable + own) }, " + ")
        lines[i], choice = declaration, condition:choose(written, choice or "")
    end
    return lines, assert(choice), added
end

return places
