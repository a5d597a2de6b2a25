-- Runs that may pass from the end of one of the output's rows into the next. Operands that are laid out otherwise,
-- as broadcast ones are, get a place for each of the two rows, so that no element needs a division of its own.
local index = require "lib.index"
local numbers = require "lib.numbers"
local places = require "lib.elementwise.places"
local text = require "lib.text"
local types = require "lib.types"
local units = require "lib.units"

local straddling = {}

local LONG_ROW_RUNS = 16 -- from which a branch for the runs within a row pays

---@param tensor Tensor
---@param rows TwoRows
---@return boolean whether its rows are laid out like the output's
local function has_same_rows(tensor, rows)
    for _, part in ipairs(rows.parts) do
        local is_found = false
        for _, own in ipairs(tensor.parts) do
            is_found = is_found or own.dim == part.dim and own.unit == part.unit and own.size.value == part.size.value
                and own.stride.value == part.stride.value
        end
        if not is_found then
            return false
        end
    end
    return true
end

---A read of the whole run from its first row, out of the aligned chunks around it.
---@param pack Pack
---@param tensor Tensor
---@param rows TwoRows
---@return { condition: Condition, read: string }?
local function plan_shortcut(pack, tensor, rows)
    local view, size = tensor:at(rows.here, rows.dim), tensor.type.size
    local words = pack.width * size // 4
    -- The algebra does not see that the digits of a row add up to consecutive places.
    local start = view.offset:split(pack.element) + rows.column % rows.parts[1].stride
    local is_long = rows.length.value >= LONG_ROW_RUNS * pack.width
    local is_whole = pack:split_condition(view.guard).always
    if not (has_same_rows(tensor, rows) and is_long and is_whole and size <= 4 and words >= 4 and words <= 16) then
        return nil
    end
    local env = { size = size, words = words, T = types.vector("uint", words), text = text }
    local name = "read_shifted_" .. pack:c_type(tensor.type)
    name = pack.kernel.program:helper(name, "lib/elementwise/shifted.cl", env)
    local has_room = index.less(start, tensor.count - (pack.width + units.CHUNK // size - 1))
    return {
        condition = index.at_least(rows.count, pack.width) & has_room,
        read = ("%s(%s)"):format(name, view:address(start)),
    }
end

---@param pack Pack
---@param tensor Tensor
---@param rows TwoRows
---@return View view of an operand that is broadcast along the rows
function straddling.join(pack, tensor, rows)
    local here, following = tensor:at(rows.here), tensor:at(rows.next)
    local is_same = pack.width == 1 or tostring(here.offset) == tostring(following.offset)
    return is_same and here or text.with(here, { rest = { view = following, from = rows.count } })
end

---Reads the operands that change along the rows.
---@param pack Pack
---@param tensors Tensor[] the output first
---@param rows TwoRows
---@param at fun(tensor: Tensor): View for those that are laid out like the output
---@param held table<Tensor, string> gains the variables with their runs
---@return Lines
function straddling.read(pack, tensors, rows, at, held)
    local alike, lines = {}, {}
    for i = 2, #tensors do
        local tensor = tensors[i]
        if tensor:is_laid_out_like(tensors[1]) then
            table.insert(alike, tensor)
        elseif tensor.padded[rows.dim] and not held[tensor] then
            held[tensor] = tensor.name .. "_run"
            local env = { pack = pack, tensor = tensor, rows = rows, name = held[tensor] }
            env.shortcut = plan_shortcut(pack, tensor, rows) or false
            env.step = numbers.gcd(rows.count.multiple, pack.width)
            env.places, env.text, env.types = places, text, types
            table.insert(lines, pack.kernel:render("lib/elementwise/straddling.cl", env))
        end
    end
    for _, tensor in ipairs(lines[1] and alike or {}) do -- before any branch, so that memory works meanwhile
        if not held[tensor] then
            held[tensor] = tensor.name .. "_run"
            table.insert(lines, 1, pack:load(held[tensor], at(tensor)))
        end
    end
    return lines
end

return straddling
