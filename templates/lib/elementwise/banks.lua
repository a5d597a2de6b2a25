-- Pads an operand in local memory, so that a warp's accesses meet in the fewest banks going in and coming out.
local numbers = require "lib.numbers"
local places = require "lib.elementwise.places"
local text = require "lib.text"
local units = require "lib.units"

local BANKS, WORD = 32, units.WORD
local PADDINGS = { 1, 2, 4 } -- words
local SKEW_COST = 0.5 -- its arithmetic, in turns for each element

---@param layout Held
---@param asked integer[][] the coordinates that each lane wants
---@return integer turns that the busiest bank takes
local function count_turns(layout, asked)
    local seen, by_bank, turns, size = {}, {}, 1, layout.tensor.type.size
    for _, coords in ipairs(asked) do
        local word = layout:place(coords) * size // WORD
        if not seen[word] then
            local count = (by_bank[word % BANKS] or 0) + 1
            seen[word], by_bank[word % BANKS], turns = true, count, count > turns and count or turns
        end
    end
    return turns
end

---@param stretches Stretches
---@param width integer of their runs
---@return integer[][] coords where the first warp's runs start
local function first_runs(stretches, width)
    local runs = numbers.ceil_div(stretches.length.value, width)
    return text.times(BANKS, function(lane)
        return places.advance(stretches.within, lane % runs * width, stretches:start_of(lane // runs))
    end)
end

---@param held Held
---@param written Stretches the output's
---@return Held laid_out
return function(held, written)
    local going_in, coming_out = first_runs(held.stretches, held.pack.width), first_runs(written, held.run)
    local least, parts = 1 / held.piece + 1 / held.word, held.tensor.parts
    local best, best_cost

    ---@param padding integer[]
    ---@param skew integer
    ---@return number cost turns for each element
    local function try(padding, skew)
        local layout = held:laid_out(padding, skew)
        local cost = count_turns(layout, coming_out) / held.piece + count_turns(layout, going_in) / held.word
        cost = cost + (layout.skew > 0 and SKEW_COST or 0)
        if not best or cost < best_cost then
            best, best_cost = layout, cost
        end
        return cost
    end

    for skew = 0, 1 do
        local padding = {}
        local cost = try(padding, skew)
        for i = #parts - 1, 1, -1 do
            local dim, before = parts[i].dim, padding
            for _, words in ipairs(held.sides[dim].value > 1 and not padding[dim] and PADDINGS or {}) do
                local padded = text.with(before, { [dim] = words })
                local padded_cost = best_cost > least + skew * SKEW_COST and try(padded, skew) or cost
                padding, cost = padded_cost < cost and padded or padding, math.min(padded_cost, cost)
            end
        end
    end
    return best
end
