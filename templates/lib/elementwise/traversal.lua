-- The order in which work-items cover an output, and how many elements each takes.
local index = require "lib.index"
local numbers = require "lib.numbers"
local places = require "lib.elementwise.places"
local text = require "lib.text"
local weaves = require "lib.elementwise.weaves"

local traversal = {}

---@class Traversal
---@field parts Part[] digits of a position, outermost first
---@field run integer elements for each item
---@field is_flat? boolean a position is the output's own offset
---@field is_square? boolean an item takes as many runs as a run is long, along the crossing dimension
---@field straddles? boolean a run may pass the end of a row
---@field weave? Weave an item takes a run of each of its strands, and `parts` lacks those
---@field row? Part an item takes all the runs along this, and `parts` lacks it

-- A transposing tile, in runs along the output by elements along the crossing operand: enough of each that
-- neighbouring work-items use up the cache lines they touch on both sides.
local TILE_RUNS, TILE_ROWS = 4, 64
local LONGEST_UNTILED = 128 -- of rows that a CPU gathers whole, since its first cache holds a line for each element
local AMPLE_RUN = 8 -- a longer one does not repay passing the ends of rows

---@param output Tensor
---@return Part[] parts that have several steps, outermost first
local function digits_of(output)
    local steps = output:steps()
    return text.times(#steps, function(i)
        return steps[#steps - i]
    end)
end

---The longest run, up to `wanted`, that changes its coordinates with no carry between them.
---@param parts Part[]
---@param wanted integer
local function regular_run(parts, wanted)
    local run = 1
    for i = #parts, 1, -1 do
        local size = parts[i].size.value
        run = run * (i == 1 and numbers.power_above(size) or numbers.gcd(size, wanted))
        if run >= wanted or wanted % size ~= 0 then
            break
        end
    end
    return math.min(run, wanted)
end

---Splits a part in two, leaving the outer one in its place.
---@param parts Part[]
---@param position integer
---@param size integer
---@return Part inner
local function split_part(parts, position, size)
    local part = parts[position]
    size = part.is_block and numbers.gcd(part.size.value, size) or math.min(size, numbers.power_above(part.size.value))
    parts[position] = text.with(part, { size = index.ceil_div(part.size, size), unit = part.unit * size })
    return text.with(part, { size = index.of(size) })
end

---@param part Part
---@param length integer
local function holds_whole(part, length)
    return part.size.value >= length and not (part.is_block and part.size.value % length ~= 0)
end

---@param parts Part[]
---@param dim integer
---@return integer? position of the dimension's innermost part
local function position_of(parts, dim)
    for i = #parts, 1, -1 do
        if parts[i].dim == dim then
            return i
        end
    end
end

---The dimension along which an operand is consecutive, if one as large as the output runs across the output's rows.
---@param output Tensor
---@param operands Tensor[]
---@return integer?
function traversal.crossing_dim(output, operands)
    local inner = output:innermost()
    for _, operand in ipairs(inner and operands or {}) do
        local own = operand:innermost()
        if own and inner and own.dim ~= inner.dim and operand.padded[inner.dim] and operand.padded[own.dim] then
            return own.dim
        end
    end
end

---@param tensors Tensor[] the output first
---@param dim integer
---@return Tensor[] operands that cross the output along `dim`
function traversal.crossing_operands(tensors, dim)
    local operands = {}
    for _, tensor in ipairs(tensors) do
        operands[#operands + 1] = traversal.crossing_dim(tensors[1], { tensor }) == dim and tensor or nil
    end
    return operands
end

---@class TraversalOptions
---@field run integer wanted, a power of two
---@field crossing? integer a dimension to tile with the innermost
---@field may_turn_squares? boolean transposing in registers is worth it
---@field one_dim? boolean a run must stay within the innermost dimension
---@field prefers_aligned? boolean aligned runs are worth computing each element's coordinates apart
---@field is_serial? boolean items run one after another
---@field fewest_rows integer from this many on, such an item may take a whole row

---@param parts Part[]
---@param crossing integer position among the parts
---@param options TraversalOptions
---@return Traversal?
local function plan_transposing(parts, crossing, options)
    local inner, wanted = parts[#parts], options.run
    if options.may_turn_squares and holds_whole(inner, wanted) and holds_whole(parts[crossing], wanted) then
        local columns, rows = split_part(parts, #parts, wanted), split_part(parts, crossing, wanted)
        return { parts = text.concat(parts, { rows, columns }), run = wanted, is_square = true }
    elseif options.is_serial and inner.size.value * 2 < wanted and holds_whole(parts[crossing], wanted) then
        -- The output's rows are too short for a vector, so runs follow the operand instead.
        local rows = split_part(parts, crossing, wanted)
        return { parts = text.concat(parts, { rows }), run = wanted }
    elseif not inner.is_block and not (options.is_serial and inner.size.value <= LONGEST_UNTILED) then
        local run = math.min(wanted, numbers.power_below(inner.size.value))
        local columns = split_part(parts, #parts, run * TILE_RUNS)
        local rows = split_part(parts, crossing, TILE_ROWS)
        return { parts = text.concat(parts, { rows, columns }), run = run }
    end
end

---@param output Tensor
---@param options TraversalOptions
---@return Traversal
local function plan_runs(output, options)
    local parts = digits_of(output)
    local inner, is_flat = parts[#parts], output.tag ~= nil
    if not inner then
        return { parts = parts, run = 1, is_flat = is_flat }
    end
    local wanted = options.run
    local run = regular_run(parts, wanted)
    if options.one_dim then
        wanted = math.min(wanted, numbers.power_above(inner.size.value))
        run = numbers.gcd(inner.size.value, wanted)
    end
    local crossing = options.crossing and position_of(parts, options.crossing)
    local transposing = crossing and plan_transposing(parts, crossing, text.with(options, { run = wanted }))
    if transposing then
        return transposing
    elseif run < wanted and #parts > 1 and options.prefers_aligned and is_flat and not options.one_dim then
        local along = parts[places.find_row(parts, wanted)]
        if run >= AMPLE_RUN then
            return { parts = parts, run = run, is_flat = true }
        elseif not along.is_block and not output:is_padded(along.dim) then
            return { parts = parts, run = wanted, is_flat = true, straddles = true }
        end
    end
    if run == wanted or inner.is_block or #parts == 1 then
        return { parts = parts, run = run, is_flat = is_flat }
    end
    run = math.min(wanted, numbers.power_below(inner.size.value))
    local is_ragged = inner.size.value % run ~= 0
    if is_ragged and options.is_serial and output.count.value >= options.fewest_rows * inner.size.value then
        return { parts = parts, run = run, row = table.remove(parts) }
    end
    parts[#parts] = text.with(inner, { size = index.round_up(inner.size, run) })
    return { parts = parts, run = run, is_flat = is_flat and not is_ragged }
end

---@param output Tensor
---@param weave Weave
---@param run integer
---@return Traversal
local function plan_weaving(output, weave, run)
    local strands, parts = weave.strands.size.value, digits_of(output)
    local position = assert(position_of(parts, weave.strands.dim))
    local bundles = index.ceil_div(parts[position].size, strands)
    parts[position] = text.with(parts[position], { size = bundles, unit = strands })
    local along = table.remove(parts, position_of(parts, weave.along.dim))
    table.insert(parts, text.with(along, { size = index.round_up(along.size, run) }))
    return { parts = parts, run = run, weave = weave }
end

---@param tensors Tensor[] the output first
---@return boolean whether an element's offset is all that matters about it
local function ignores_coordinates(tensors)
    for _, tensor in ipairs(tensors) do
        if tensor:innermost() and not tensor:is_laid_out_like(tensors[1]) then
            return false
        end
    end
    return not tensors[1]:is_padded()
end

---@param program Program
---@param work ElementwiseWork
---@return Traversal
function traversal.choose(program, work)
    local target, options, output = program.target, work.options, work.tensors[1]
    local is_serial = target.is_serial and options.operands ~= nil
    local plan = plan_runs(output, {
        run = work.width * work.lanes,
        crossing = work.crossing,
        -- Narrower runs are gathered as fast as memory supplies them.
        may_turn_squares = work.may_hold and work.width >= 8 and not target.prefers_aligned,
        one_dim = options.one_dim,
        prefers_aligned = target.prefers_aligned,
        is_serial = is_serial,
        fewest_rows = program.settings.parallel_items,
    })
    if not is_serial or work.lanes > 1 or options.shifts_views or options.one_dim or plan.is_square then
        return plan
    elseif plan.is_flat and ignores_coordinates(work.tensors) then
        return text.with(plan, { run = math.min(work.width, numbers.power_above(output.count.value)) })
    end
    local weave, run = weaves.choose(work, plan.run)
    return weave and plan_weaving(output, weave, assert(run)) or plan
end

return traversal
