-- Items that transpose: each reads a square of an operand that runs across the output, and turns it over in registers.
local text = require "lib.text"
local traversal = require "lib.elementwise.traversal"

local squares = {}

---Reads a square of each operand that is consecutive along the crossing dimension, and transposes it in registers.
---@param pack Pack
---@param tensors Tensor[] the output first
---@param coords Expr[] of the square's first run
---@param crossing integer
---@return Lines
---@return table<Tensor, string> arrays that hold them
function squares.read(pack, tensors, coords, crossing)
    local kernel, lines, arrays = pack.kernel, {}, {}
    local along = assert(tensors[1]:innermost()).dim
    for i, tensor in ipairs(traversal.crossing_operands(tensors, crossing)) do
        arrays[tensor] = tensor.name .. "_square[row]"
        lines[i] = kernel:render("lib/elementwise/square.cl", {
            pack = pack,
            square = tensor.name .. "_square",
            T = pack:c_type(tensor.type),
            view_of = function(column)
                local own = coords[along] - pack.index + column
                return tensor:at(text.with(coords, { [along] = own, [crossing] = coords[crossing] + pack.index }))
            end,
        })
    end
    return lines, arrays
end

return squares
