-- Transposing on a GPU into narrow rows that are out of line. A work-group puts each crossing operand's part of a slab
-- of the output into local memory, aligned as it will be in the output, so that whole runs come out again.
-- Short rows lie back to back there, and runs pass their ends. Of long rows a slab has a stretch.
local Kernel = require "lib.kernel"
local Pack = require "lib.pack"
local View = require "lib.view"
local numbers = require "lib.numbers"
local text = require "lib.text"
local tiling = require "lib.elementwise.tiling"
local traversal = require "lib.elementwise.traversal"
local types = require "lib.types"

local slab = {}

-- In bytes
local WORD, WIDEST, SECTOR, LINE, USUAL_SLAB, LARGEST_SLAB = 4, 16, 32, 128, 16384, 49152
local LONGEST_RUN_OF_A_STRETCH = 8 -- elements; the ends of rows are written one at a time

---@class Slab
---@field rows integer along the crossing dimension
---@field columns integer
---@field halo integer columns before its own, from which each row steps back to a sector; 0 where it has whole rows
---@field pitch integer elements from row to row in local memory
---@field width integer of the output's runs
---@field spare integer rows above and below, for what unaligned reads bring along

---@param tensor Tensor
---@param across integer
---@return integer elements in one read; less than a word where the tensor has no such reads
---@return boolean steps_back to the word in which each column starts
local function plan_reads(tensor, across)
    local size = tensor.type.size
    local run = tensor:longest_run(across, WIDEST // size)
    local steps_back = run * size < WORD and tensor:is_plain() and assert(tensor:innermost()).stride.value == 1
    return steps_back and WORD // size or run, steps_back
end

---@param work ElementwiseWork
---@param crossing Tensor[]
---@return Slab?
local function choose_slab(work, crossing)
    local output, across, bytes, spare, widest = work.tensors[1], assert(work.crossing), 0, 0, 1
    local aligned_run = 1 -- every slab must start at one of these
    local length, depth, stride = assert(output:innermost()).size.value, output.dims[across].value, 0
    for _, part in ipairs(output.parts) do
        stride = part.dim == across and part.stride.value or stride
    end
    for _, tensor in ipairs(crossing) do
        local run, steps_back = plan_reads(tensor, across)
        if run * tensor.type.size < WORD or tensor.type.size > WORD then
            return nil
        end
        bytes, widest = bytes + tensor.type.size, math.max(widest, tensor.type.size)
        spare = math.max(spare, steps_back and run - 1 or 0)
        aligned_run = math.max(aligned_run, steps_back and 1 or run)
    end
    local rows = math.max(numbers.power_below(USUAL_SLAB // (bytes * length)), LINE // 2 // widest)
    rows = math.min(rows, numbers.power_above(depth))
    if stride == length and rows >= WIDEST and rows * length * bytes <= LARGEST_SLAB then
        local is_ragged = length * output.type.size % 8 ~= 0
        local whole = { rows = rows, columns = length, halo = 0, pitch = length, spare = spare, width = work.width }
        return is_ragged and whole or nil
    end
    -- The pitch follows the output's. An even one would send neighbouring reads to the same banks.
    local columns, halo = 2 * LINE // output.type.size, SECTOR // output.type.size
    local width = math.min(work.width, LONGEST_RUN_OF_A_STRETCH)
    local pitch = columns + halo + stride % width
    rows = math.min((LINE // widest - spare) // aligned_run * aligned_run, numbers.round_up(depth, WIDEST))
    local suits = stride % 2 == 1 and length >= 2 * columns and depth >= WIDEST and width > 1
    return suits and { rows = rows, columns = columns, halo = halo, pitch = pitch, spare = spare, width = width } or nil
end

---@param program Program
---@param work ElementwiseWork with a crossing dimension
---@return boolean launched
function slab.launch(program, work)
    local output, across = work.tensors[1], assert(work.crossing)
    local crossing, along = traversal.crossing_operands(work.tensors, across), assert(output:innermost()).dim
    local plan = output:is_plain() and output.type.size < WORD and choose_slab(work, crossing)
    if not plan then
        return false
    end
    -- The last read may bring a whole run, and the first element lies up to a run in.
    local lines = numbers.round_up(plan.rows + plan.spare, WORD) + plan.spare
    local count, local_bytes = numbers.round_up(lines * plan.pitch + 2 * plan.width, WIDEST), 0
    for _, tensor in ipairs(crossing) do
        local_bytes = local_bytes + count * tensor.type.size
    end
    if local_bytes > math.min(LARGEST_SLAB, program.settings.local_bytes) then
        return false
    end
    program:need_local_bytes(local_bytes)
    local kernel, prefix = Kernel.new(program, work.kernel_options), (work.options.suffix or "slab"):upper()
    local pack, tiles = Pack.new(kernel, plan.width), {}
    local ROWS, COLUMNS, PITCH = program:define {
        { prefix .. "_ROWS", plan.rows },
        { prefix .. "_COLUMNS", plan.columns },
        { prefix .. "_PITCH", plan.pitch },
    }
    for _, part in ipairs(output.parts) do
        local step = part.dim == across and ROWS or part.dim == along and COLUMNS or 1
        table.insert(tiles, tiling.digit(output, part.dim, step, part.dim == along and plan.halo or 0))
    end

    ---@param row Index
    ---@param column Index
    ---@return Expr[]
    local function coords(row, column)
        return tiling.coords(kernel, output, { [across] = row, [along] = column })
    end

    ---@param at Expr[] the coordinates of the run at the kernel's `offset`
    ---@param held table<Tensor, string>
    ---@param is_own? Condition which of its elements are this slab's, where the coordinates do not say
    ---@return string
    local function compute(at, held, is_own)
        return work.compute_run(pack, at, held, function(view, tensor)
            local offset = kernel.names.offset + pack.index
            local flat = is_own and View.new(tensor, offset, is_own, is_own) or text.with(view, { offset = offset })
            return tensor:is_laid_out_like(output) and flat or view
        end)
    end
    kernel:launch(kernel:render("lib/elementwise/slab.cl", {
        Pack = Pack,
        View = View,
        text = text,
        tiling = tiling,
        types = types,
        traversal = traversal,
        pack = pack,
        plan = plan,
        count = count,
        tiles = tiles,
        ROWS = ROWS,
        COLUMNS = COLUMNS,
        PITCH = PITCH,
        output = output,
        crossing = crossing,
        across = across,
        along = along,
        plan_reads = plan_reads,
        coords = coords,
        compute = compute,
    }))
    return true
end

return slab
