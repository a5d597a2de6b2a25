-- Items that transpose: each reads a square of an operand that runs across the output, and turns it over in registers.
local index = require "lib.index"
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

---Computes the squares that no edge cuts, without the checks that the others need.
---@param pack Pack
---@param output Tensor
---@param coords Expr[] of a square's first run
---@param crossing integer
---@param compute fun(coords: Expr[]): string
---@return string
function squares.take_whole(pack, output, coords, crossing, compute)
    local kernel, is_whole, narrowed = pack.kernel, index.TRUE, text.with(coords, {})
    for _, dim in ipairs { crossing, assert(output:innermost()).dim } do
        local first, last = coords[dim]:split(pack.element), output.dims[dim] - pack.length
        if first.name and last.value >= 0 then
            is_whole = is_whole & index.less(first, last + 1)
            narrowed[dim] = index.narrowed(first, { hi = last.value }) + (coords[dim] - first)
        end
    end
    return is_whole.always and "" or text.join { kernel:when(is_whole), compute(narrowed), "return;", kernel:close() }
end

return squares
