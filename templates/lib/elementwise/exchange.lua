-- Changing layouts on a GPU. A work-group takes a tile of the output. It reads the operands that lie otherwise into
-- local memory, each in its own order, and takes the output's runs from there. So all tensors move in long stretches,
-- whatever their blocks and alignment.
local Held = require "lib.elementwise.held"
local Kernel = require "lib.kernel"
local Pack = require "lib.pack"
local Tile = require "lib.elementwise.tile"
local View = require "lib.view"
local index = require "lib.index"
local numbers = require "lib.numbers"
local pad_for_banks = require "lib.elementwise.banks"
local places = require "lib.elementwise.places"
local sides = require "lib.elementwise.sides"
local text = require "lib.text"
local units = require "lib.units"

local exchange = {}

local SECTOR, LINE = units.SECTOR, units.LINE
local SMALLEST_TILE, MOST_LOCAL = 8192, 49152 -- bytes
-- Bytes of a tile for each thread, whose registers they pass through. Those for an output of bytes are the largest, to
-- spread each thread's index arithmetic over more elements.
local USUAL_SHARE, LARGEST_SHARE, TOO_LARGE_SHARE = 32, 64, 80
local FEWEST_ELEMENTS = 256 -- in a tile that is worth a work-group
local FEWEST_PIECES, MOST_PIECES = 4, 8 -- in a run; with more, neighbouring threads meet in the same banks
local SHORT_ROW = 64 -- runs along a shorter one often pass its end, and longer runs spread what that costs
local FEWEST_TILES = 4 -- for each compute unit, unless they are the smallest

---@type table<string, Choices>
exchange.PARAMS = { tile_bytes = { most = MOST_LOCAL }, threads = Kernel.GROUP_SIZES }

---Whether the output's order would take an operand in pieces shorter than a line, and not for its being broadcast.
---@param operand Tensor
---@param output Tensor
---@return boolean
local function lies_otherwise(operand, output)
    local own, wanted, bytes = operand:steps(), output:steps(), operand.type.size
    for i, part in ipairs(own[2] and wanted or {}) do
        if not (own[i] and operand.padded[part.dim]) or bytes >= LINE then
            return false
        elseif own[i].dim ~= part.dim or own[i].unit ~= part.unit then
            return true
        elseif own[i].size.value ~= part.size.value then
            local is_reread = wanted[i + 1] and not operand.padded[wanted[i + 1].dim]
            return not is_reread and bytes * math.min(own[i].size.value, part.size.value) < LINE
        end
        bytes = bytes * part.size.value
    end
    return false
end

---@param work ElementwiseWork
---@return Tensor[] tensors the output, then those to hold
---@return Tensor[] alike operands that are laid out like the output
local function sort_operands(work)
    local output = work.tensors[1]
    local tensors, alike, seen = { output }, {}, {}
    for i = 2, #work.tensors do
        local tensor = work.tensors[i]
        if not seen[tensor.name] and lies_otherwise(tensor, output) then
            table.insert(tensors, tensor)
        elseif not seen[tensor.name] and tensor:is_laid_out_like(output) then
            table.insert(alike, tensor)
        end
        seen[tensor.name] = true
    end
    return tensors, alike
end

---@param tensors Tensor[]
---@return boolean
local function has_odd_blocks(tensors)
    for dim in ipairs(tensors[1].dims) do
        local block = sides.survey(tensors, dim)
        if block ~= numbers.power_below(block) then
            return true
        end
    end
    return false
end

---@class Exchange
---@field tile Tile
---@field pack Pack the output's
---@field held Held[]
---@field sizes { [1]: string, [2]: integer }[] to define
---@field local_bytes integer
---@field tile_bytes? integer to which the tile was to grow

---@param program Program
---@param work ElementwiseWork
---@param tensors Tensor[]
---@param lengths integer[] of the tile's sides
---@param threads integer
---@return Exchange
local function plan(program, work, tensors, lengths, threads)
    local output, sizes, prefix = tensors[1], {}, (work.options.suffix or "tile"):upper()
    local named = text.map(lengths, function(side, dim)
        if side == 1 or side == output.dims[dim].value then
            return side == 1 and index.of(1) or output.dims[dim]
        end
        table.insert(sizes, { ("%s_%s"):format(prefix, output.labels[dim]:upper()), side })
        return index.size(sizes[#sizes][1], side)
    end)
    local tile = Tile.new(Kernel.new(program, text.with(work.kernel_options, { group_size = threads })), tensors, named)
    -- Stretches are aligned to sectors and no further.
    local width = math.min(work.width, SECTOR // output.type.size, numbers.power_below(tile.written.length.value))
    local held, local_bytes = {}, 0
    local inner = assert(output:innermost())
    -- A run that stays within a block finds its pieces at fixed distances.
    local most_pieces = inner.is_block and math.max(inner.size.value, FEWEST_PIECES)
        or inner.size.value < SHORT_ROW and width
        or tile.has_halo and tensors[2].type.size == 1 and FEWEST_PIECES
        or MOST_PIECES
    for i = 2, #tensors do
        held[i - 1] = Held.new(tile, tensors[i])
        width = math.min(width, held[i - 1].piece * most_pieces)
    end
    for i, operand in ipairs(held) do
        local piece = width % operand.piece == 0 and operand.piece or 1
        held[i] = pad_for_banks(text.with(operand, { run = width, piece = piece }), tile.written)
        local_bytes = local_bytes + held[i].count * operand.tensor.type.size
    end
    return { tile = tile, pack = Pack.new(tile.kernel, width), held = held, sizes = sizes, local_bytes = local_bytes }
end

---@param program Program
---@param work ElementwiseWork
---@param tensors Tensor[]
---@param alike Tensor[]
---@return Exchange? plan for the best tile that fits in local memory, unless that is too small
local function choose_plan(program, work, tensors, alike)
    local settings, given = program.settings, work.options.takes_params and program.given or {}
    local threads, most_threads = settings.group_size, math.max(program.target.most_threads or 0, settings.group_size)
    program:constrain((given.threads or threads) <= most_threads, "the target has no work-groups of so many threads")
    -- Preparations may share a launch, and then its work-group size.
    local may_double = not work.options.is_preparation and 2 * threads <= most_threads
    local share = tensors[1].count.value * tensors[2].type.size // (FEWEST_TILES * settings.compute_units)
    local most = math.min(math.max(share, SMALLEST_TILE), LARGEST_SHARE * threads * (may_double and 2 or 1))
    local usual = threads * (tensors[1].type.size == 1 and LARGEST_SHARE or USUAL_SHARE)
    usual = given.tile_bytes or math.min(usual, most)
    most = math.max(most, usual)
    -- More threads cover the wait for an operand that is not broadcast, and share the arithmetic of bytes.
    local gains_from_threads = tensors[2]:is_large_beside(tensors[1]) or tensors[1].type.size == 1
    while true do
        local lengths, bytes = sides.choose(text.concat(tensors, alike), math.min(usual, most), most)
        if index.product(lengths).value < FEWEST_ELEMENTS then
            return nil
        end
        local is_large = may_double and gains_from_threads and bytes > TOO_LARGE_SHARE * threads
        local chosen = plan(program, work, tensors, lengths, given.threads or is_large and 2 * threads or threads)
        if chosen.local_bytes <= math.min(settings.local_bytes, MOST_LOCAL) then
            chosen.tile_bytes = usual
            return chosen
        end
        most = most // 2
    end
end

---@param program Program
---@param work ElementwiseWork
---@return boolean launched false where no operand needs it, or no tile suits
function exchange.launch(program, work)
    local tensors, alike = sort_operands(work)
    if not tensors[2] or has_odd_blocks(tensors) then
        return false
    end
    local chosen = choose_plan(program, work, tensors, alike)
    if work.options.takes_params then
        program:param("tile_bytes", chosen and chosen.tile_bytes) -- a given one may be why there is no tile
        program.params.threads = chosen and chosen.tile.kernel.group_size
    end
    if not chosen then
        return false
    end
    program:need_local_bytes(chosen.local_bytes)
    program:define(chosen.sizes)
    local env = { View = View, places = places, text = text, math = math }
    env.output, env.alike, env.compute_run = tensors[1], alike, work.compute_run
    chosen.tile.kernel:launch(chosen.tile.kernel:render("lib/elementwise/exchange.cl", text.with(chosen, env)))
    return true
end

return exchange
