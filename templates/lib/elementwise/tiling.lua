-- Places in a work-group's tile of the output, for both ways of transposing through local memory.
local index = require "lib.index"
local text = require "lib.text"

local tiling = {}

---@param output Tensor
---@param dim integer
---@param step Index the tile's side
---@param halo integer how far rows may step back along this dimension, which can take one more tile
---@return DigitSpec digit that names the tile's first coordinate
function tiling.digit(output, dim, step, halo)
    return { "first_" .. output.labels[dim], index.ceil_div(output.padded[dim] + math.max(halo - 1, 0), step), step }
end

---@param kernel Kernel which has named the digits
---@param output Tensor
---@param within table<integer, Index> by dimension, from the tile's corner
---@return Expr[]
function tiling.coords(kernel, output, within)
    local coords = text.map(output.labels, function(label)
        return kernel.names["first_" .. label]
    end)
    for dim, offset in pairs(within) do
        coords[dim] = coords[dim] + offset
    end
    return coords
end

---How far a held column's first element lies past the last place where a run is aligned.
---@param tensor Tensor
---@param run Pack
---@param coords fun(row: Index, column: Index): Expr[]
---@param column Expr counted from the start of the halo
---@param halo integer
---@return Expr
function tiling.lead(tensor, run, coords, column, halo)
    -- Whole runs of columns move it by nothing, and keep the dividend from being negative.
    return tensor:at(coords(0, column + -halo % run.width)).offset % run.width
end

return tiling
