-- Transposing on a GPU into short rows that do not start at sectors. Several whole rows are one slab of the output.
-- A work-group puts each crossing operand's part of a slab into local memory, in the output's order, and its runs then
-- pass the ends of rows.
local Kernel = require "lib.kernel"
local Pack = require "lib.pack"
local View = require "lib.view"
local index = require "lib.index"
local numbers = require "lib.numbers"
local text = require "lib.text"
local traversal = require "lib.elementwise.traversal"

local slab = {}

-- In bytes. An operand is read in stretches of at least half a line.
local WIDEST, STRETCH, USUAL_BYTES, MOST_BYTES = 16, 64, 16384, 49152

---@param output Tensor
---@param across integer
---@return boolean whether its rows, of narrow elements, follow each other along `across` and are out of line
local function has_ragged_rows(output, across)
    local parts = {}
    for _, part in ipairs(output.parts) do
        parts[#parts + 1] = part.size.value > 1 and part or nil
    end
    local is_plain = output.tag and output:blocks() == "" and output.type.size < 4
    local is_ragged = parts[#parts].size.value * output.type.size % 8 ~= 0
    return is_plain and is_ragged and parts[#parts - 1].dim == across or false
end

---@param program Program
---@param work ElementwiseWork with a crossing dimension
---@return boolean launched
function slab.launch(program, work)
    local options, output, across = work.options, work.tensors[1], assert(work.crossing)
    local crossing, bytes = traversal.crossing_operands(work.tensors, across), 0
    local along, depth = assert(output:innermost()).dim, output.dims[across].value
    local columns, narrowest = output.dims[along], WIDEST
    for _, tensor in ipairs(crossing) do
        bytes = bytes + columns.value * tensor.type.size
        narrowest = math.min(narrowest, tensor:longest_run(across, WIDEST // tensor.type.size) * tensor.type.size)
    end
    local rows = math.max(numbers.power_below(USUAL_BYTES // bytes), STRETCH // crossing[1].type.size)
    rows = math.min(rows, numbers.power_above(depth))
    local fits = rows * bytes <= math.min(MOST_BYTES, program.settings.local_bytes)
    if not (has_ragged_rows(output, across) and fits and narrowest >= 4 and rows >= WIDEST) then
        return false
    end
    program:need_local_bytes(rows * bytes)
    local kernel = Kernel.new(program, work.kernel_options)
    local pack = Pack.new(kernel, numbers.gcd(work.width, depth))
    local ROWS, tiles = program:size((options.suffix or "tile"):upper() .. "_ROWS", rows), {}
    for _, part in ipairs(output.parts) do
        local step = part.dim == across and ROWS or part.dim == along and columns or 1
        table.insert(tiles, { "first_" .. output.labels[part.dim], index.ceil_div(part.size, step), step })
    end

    ---@param row Index
    ---@param column Index
    ---@return Expr[]
    local function coords(row, column)
        local own = text.map(output.labels, function(label)
            return kernel.names["first_" .. label]
        end)
        own[across], own[along] = own[across] + row, index.of(column)
        return own
    end

    ---@param held table<Tensor, string>
    ---@return string
    local function compute(held)
        local place, offset = kernel.names.place + pack.index, kernel.names.offset + pack.index
        return work.compute_run(pack, coords(place // columns, place % columns), held, function(view, tensor)
            return tensor:is_laid_out_like(output) and View.new(tensor, offset, index.TRUE, index.TRUE) or view
        end)
    end
    kernel:launch(kernel:render("lib/elementwise/slab.cl", {
        Pack = Pack,
        pack = pack,
        tiles = tiles,
        ROWS = ROWS,
        columns = columns,
        output = output,
        crossing = crossing,
        across = across,
        widest = WIDEST,
        coords = coords,
        compute = compute,
    }))
    return true
end

return slab
