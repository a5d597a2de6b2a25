-- Where all that is hard about a run repeats along the output's outermost dimension, an item takes several runs that
-- lie whole periods apart. Broadcast operands, their places and the padding are then worked out once for all of them.
local index = require "lib.index"
local numbers = require "lib.numbers"
local text = require "lib.text"
local units = require "lib.units"

local repeats = {}

local TURNS = 4
local LEAST_BUSY = 0.6 -- of the turns

---@param program Program
---@param work ElementwiseWork
---@param plan Traversal
---@return Expr? period elements from one of an item's runs to the next, if it is to have several
function repeats.choose_period(program, work, plan)
    local output, outermost, settings = work.tensors[1], plan.parts[1], program.settings
    local is_hard = plan.straddles or plan.is_flat and output:is_padded()
    local is_large = output.count.value >= TURNS * TURNS * settings.parallel_items * plan.run
    local may_repeat = program.target.prefers_aligned and work.options.operands and not work.options.shifts_views
    if not (may_repeat and is_hard and is_large and plan.run > 4) or output:block_of(outermost.dim) > 1 then
        return nil
    end
    for _, tensor in ipairs(work.tensors) do
        if tensor.padded[outermost.dim] and not tensor:is_laid_out_like(output) then
            return nil
        end
    end
    local aligned = math.max(plan.run, units.SECTOR // output.type.size)
    local steps = aligned // numbers.gcd(aligned, outermost.stride.value)
    steps = steps * numbers.ceil_div(settings.group_size * plan.run, steps * outermost.stride.value)
    local fills_turns = outermost.size.value >= LEAST_BUSY * numbers.round_up(outermost.size.value, steps * TURNS)
    return fills_turns and outermost.stride * steps or nil
end

---Launches the items, and names where each one's `first` run starts.
---@param pack Pack
---@param count Expr elements in the output
---@param period Expr
---@return string
function repeats.each_item(pack, count, period)
    local kernel = pack.kernel
    local opening = kernel:each_item {
        { "first_period", index.ceil_div(count, period * TURNS), period * TURNS },
        { "in_period", period // pack.length, pack.length },
    }
    local comment = ("// An item takes %d runs, whole periods apart, which differ only in their offsets."):format(TURNS)
    return text.join { comment, opening, (kernel:let("first", kernel.names.first_period + kernel.names.in_period)) }
end

---A loop that starts the reads of all an item's runs, so that they are under way at once.
---@param pack Pack
---@param tensors Tensor[] the output first
---@param at fun(tensor: Tensor): View for those that are laid out like the output, at the kernel's `turn`
---@param held table<Tensor, string> gains their values
---@param period Expr
---@return Lines reads
function repeats.read_all(pack, tensors, at, held, period)
    local kernel, arrays, reads = pack.kernel, {}, {}
    local opening = repeats.each_turn(pack, tensors[1].count, period)
    for i = 2, #tensors do
        local tensor, runs = tensors[i], tensors[i].name .. "_runs"
        if tensor:is_laid_out_like(tensors[1]) and not held[tensor] then
            table.insert(arrays, ("%s %s[%d];"):format(pack:packed_type(tensor.type), runs, TURNS))
            table.insert(reads, ("%s[turn] = %s;"):format(runs, pack:read_packed(at(tensor))))
            held[tensor] = pack:unpacked(runs .. "[turn]", tensor.type)
        end
    end
    return { arrays, opening, reads, kernel:close() }
end

---Opens the loop over an item's runs. Where the output ends within a run, those past the end are skipped, or they
---would go element by element as that one does.
---@param pack Pack
---@param count Expr elements in the output
---@param period Expr
---@return string
function repeats.each_turn(pack, count, period)
    local kernel, opening = pack.kernel, pack.kernel:unrolled("turn", TURNS)
    local exists = index.less(kernel.names.first + kernel.names.turn * period, count)
    return text.join { opening, count.value % pack.width ~= 0 and kernel:skip_unless(exists) }
end

return repeats
