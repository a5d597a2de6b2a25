-- Transposing on a GPU: a work-group reads a tile of each crossing operand along that operand, and takes it out of
-- local memory along the output. Both sides then move whole lines, whatever their alignment.
local Kernel = require "lib.kernel"
local Pack = require "lib.pack"
local index = require "lib.index"
local numbers = require "lib.numbers"
local text = require "lib.text"
local tiling = require "lib.elementwise.tiling"
local traversal = require "lib.elementwise.traversal"

local exchange = {}

-- In bytes. A write to part of a sector makes the device read the rest, and takes several times as long.
local BANK, WIDEST, SECTOR, LINE, TILE = 4, 16, 32, 128, 8192
local FEWEST_ELEMENTS = 256 -- in a tile that is worth a work-group

---An operand that runs across the output.
---@class Crossed
---@field tensor Tensor
---@field held string the variable that has its values for one run of the output
---@field pack Pack how it is read
---@field span Expr elements held for each column
---@field pitch integer elements in a line of its tile
---@field steps_back? boolean its columns are read from the aligned place before each

---A side of the tile: a whole block; all of a dimension that is short, or ragged and nearly short; or else `wanted`.
---@param part Part
---@param wanted integer
---@return integer
local function side(part, wanted)
    local size = part.size.value
    return (part.is_block or size <= wanted or size < 2 * wanted and size % 16 ~= 0) and size or wanted
end

---@alias Stack { dim: integer, size: integer, of: integer } so many blocks, each of so many columns, along a dimension

---Where the output's innermost block is shorter than a line, a tile's columns go on through the block around it.
---@param output Tensor
---@param across integer
---@return Stack?
local function stacked_blocks(output, across)
    local inner, outer = output.parts[#output.parts], output.parts[#output.parts - 1]
    if inner == output:innermost() and outer.is_block and outer.dim ~= across and outer.dim ~= inner.dim then
        local fitting = numbers.power_below(LINE // (inner.size.value * output.type.size))
        return { dim = outer.dim, size = numbers.gcd(outer.size.value, fitting), of = inner.size.value }
    end
end

---@param kernel Kernel
---@param tensor Tensor
---@param rows Expr
---@param line_columns integer
---@return Crossed
local function plan_reads(kernel, tensor, rows, line_columns)
    local size, own = tensor.type.size, assert(tensor:innermost())
    local crossed = { tensor = tensor, held = tensor.name .. "_run", span = rows }
    local width = tensor:longest_run(own.dim, numbers.gcd(WIDEST // size, rows.value))
    local wider = numbers.gcd(tensor.count.value, math.min(WIDEST // size, numbers.power_below(rows.value // 3)))
    if width * size < BANK and wider > width and own.stride.value == 1 and tensor:is_plain() then
        width, crossed.steps_back = wider, true
        crossed.span = index.of(numbers.round_up(rows.value + wider - 1, wider))
    end
    local unit = math.max(width, BANK // size)
    crossed.pack = Pack.new(kernel, width)
    crossed.pitch = (numbers.ceil_div(line_columns * crossed.span.value, unit) | 1) * unit
    return crossed
end

---The digits of a work-group's tile. Dimensions with blocks come last, since their neighbours share lines.
---@param tensors Tensor[]
---@param sides table<integer, Expr>
---@param along integer
---@param halo integer
---@return DigitSpec[]
local function tile_digits(tensors, sides, along, halo)
    local output, slow, fast = tensors[1], {}, {}
    for _, part in ipairs(output.parts) do
        local dim, step, has_blocks = part.dim, sides[part.dim] or 1, false
        for _, tensor in ipairs(tensors) do
            has_blocks = has_blocks or tensor:block_of(dim) > index.of(step).value
        end
        if not part.is_block then
            table.insert(has_blocks and fast or slow, tiling.digit(output, dim, step, dim == along and halo or 0))
        end
    end
    return text.concat(slow, fast)
end

---@class Exchange
---@field rows integer along the crossing dimension
---@field columns integer along the output
---@field halo integer columns before the tile's own, where the output's rows do not start at sectors
---@field width integer of the output's runs
---@field stack? Stack

---@param work ElementwiseWork
---@param crossing Tensor[]
---@return Exchange
local function choose_tile(work, crossing)
    local output, own, bytes = work.tensors[1], assert(crossing[1]:innermost()), 0
    local inner, size = assert(output:innermost()), output.type.size
    for _, tensor in ipairs(crossing) do
        bytes = bytes + tensor.type.size
    end
    -- Bytes need a larger tile to have whole lines on both sides.
    local is_of_bytes = bytes * size == 1 and own.size.value >= LINE
    local stack, sector = stacked_blocks(output, work.crossing), SECTOR // size
    local stacked = stack and stack.size or 1
    local elements = (is_of_bytes and LINE * LINE or TILE // numbers.power_above(bytes)) // stacked

    local is_ragged = output:is_plain() and inner.size.value % sector ~= 0
    local wanted = (is_ragged and 2 * LINE or LINE) // size
    local rows = side(own, numbers.power_below(elements // side(inner, wanted)))
    local columns = side(inner, math.max(numbers.power_below(elements // rows), rows == own.size.value and 1 or wanted))
    local halo = is_ragged and columns < inner.size.value and columns % sector == 0 and sector or 0
    local width = numbers.gcd(math.min(work.options.width or WIDEST, (size < 4 and 8 or WIDEST) // size), columns)
    width = halo > 0 and width or output:longest_run(inner.dim, width)
    return { rows = rows, columns = columns * stacked, halo = halo, width = width, stack = stack }
end

---@param program Program
---@param work ElementwiseWork with a crossing dimension
---@return boolean launched false where a tile would be too small or too large
function exchange.launch(program, work)
    local options, output, across = work.options, work.tensors[1], assert(work.crossing)
    local tensors = traversal.crossing_operands(work.tensors, across)
    local tile, along = choose_tile(work, tensors), assert(output:innermost()).dim
    local halo, stack, prefix = tile.halo, tile.stack, (options.suffix or "tile"):upper()
    local kernel = Kernel.new(program, work.kernel_options)
    local pack, local_bytes = Pack.new(kernel, tile.width), 0
    local crossing = text.map(tensors, function(tensor)
        local crossed = plan_reads(kernel, tensor, index.size(prefix .. "_ROWS", tile.rows), tile.width)
        local elements = (tile.columns + halo) // tile.width * crossed.pitch
        local_bytes = local_bytes + numbers.round_up(elements * tensor.type.size, WIDEST)
        return crossed
    end)
    if tile.rows * tile.columns < FEWEST_ELEMENTS or local_bytes > math.min(program.settings.local_bytes, 4 * TILE) then
        return false
    end
    program:need_local_bytes(local_bytes)
    local ROWS, COLUMNS = program:define { { prefix .. "_ROWS", tile.rows }, { prefix .. "_COLUMNS", tile.columns } }
    local sides = { [across] = ROWS, [along] = COLUMNS }
    if stack then
        sides[along], sides[stack.dim] = index.of(stack.of), index.of(stack.size)
    end

    local function compute()
        local held, coords = {}, text.map(output.labels, function(label)
            return kernel.names[label]
        end)
        coords[along] = coords[along] + pack.index
        for _, crossed in ipairs(crossing) do
            held[crossed.tensor] = crossed.held
        end
        return work.compute_run(pack, coords, held, function(view, tensor)
            local is_aligned = halo > 0 and tensor:is_laid_out_like(output)
            return is_aligned and text.with(view, { offset = kernel.names.offset + pack.index }) or view
        end)
    end
    kernel:launch(kernel:render("lib/elementwise/exchange.cl", {
        text = text,
        tiling = tiling,
        traversal = traversal,
        pack = pack,
        halo = halo,
        stack = stack or false,
        ROWS = ROWS,
        COLUMNS = COLUMNS,
        tiles = tile_digits(work.tensors, sides, along, halo),
        output = output,
        crossing = crossing,
        across = across,
        along = along,
        compute = compute,
    }))
    return true
end

return exchange
