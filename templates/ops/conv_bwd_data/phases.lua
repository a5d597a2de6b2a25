-- A data gradient's pixels by stride phase. Each phase is a dense product of its own, with only the taps that reach it,
-- and a place in it stands for one pixel. With one tap, one phase has all the work and writes the others' zeros too.
local Condition = require "lib.index.condition"
local Conv = require "lib.conv"
local Pack = require "lib.pack"
local index = require "lib.index"
local numbers = require "lib.numbers"
local text = require "lib.text"
local tiled = require "lib.conv.tiled"

---@class Phases
---@field conv Conv
---@field digits DigitSpec[] of a phase
---@field places DigitSpec[] of a place in one, the image included
---@field has_one boolean
local Phases = {}
Phases.__index = Phases

local MOST_PHASES, MOST_IDLE_PHASES, LONGEST_RUN = 1024, 8, 4

---@param axis Axis
---@return Expr
local function count_phases(axis)
    return index.min(axis.stride, axis.input)
end

---@param conv Conv
---@return Phases
function Phases.new(conv)
    local digits = tiled.digits(conv.axes, "phase_", count_phases)
    local places = tiled.digits(conv.axes, "place_", function(axis)
        return index.ceil_div(axis.input, axis.stride)
    end)
    local count = index.volume(digits).value
    conv.program:require(count <= MOST_PHASES, "the strides leave too few pixels in each phase")
    return setmetatable({
        conv = conv,
        digits = digits,
        places = text.concat({ { "mb", conv.MB } }, places),
        has_one = conv:volume("k").value == 1 and count <= MOST_IDLE_PHASES,
    }, Phases)
end

---@param axis Axis
---@return integer phase that the first tap reaches. No other has more taps
local function working_phase(axis)
    return -axis.pad.value % axis.stride.value
end

---The digits that tell work-groups' phases apart, counted from the phase with the most taps.
---@return DigitSpec[]
function Phases:ranks()
    return self.has_one and {} or text.map(self.conv.axes, function(axis)
        return { (working_phase(axis) == 0 and "phase_" or "rank_by_taps_") .. axis.name, count_phases(axis) }
    end)
end

---Declares, for one axis of this work-group's phase, its first tap, how many it has, and where the first reads.
---@param kernel Kernel
---@param axis Axis
---@return Lines
function Phases:declare_taps(kernel, axis)
    local name, names = axis.name, kernel.names
    local phase_line = ""
    if self.has_one then
        kernel:let("phase_" .. name, working_phase(axis))
    elseif working_phase(axis) > 0 then
        local rank = names["rank_by_taps_" .. name]
        phase_line = kernel:let("phase_" .. name, (rank + working_phase(axis)) % count_phases(axis))
    end
    local phase = names["phase_" .. name]
    local first, step, reachable = Conv.taps_reaching(axis, phase)
    local first_line = kernel:let("first_k" .. name, first)
    local count = index.ceil_div(axis.kernel - names["first_k" .. name], step)
    return {
        phase_line,
        first_line,
        reachable.always and kernel:let("taps_" .. name, count)
            or kernel:declare("taps_" .. name, reachable:choose(tostring(count), "0"), { lo = 0, hi = count.hi }),
        (kernel:let("shift_" .. name, Conv.output_of(axis, phase, names["first_k" .. name]))),
    }
end

---Whether places along an axis are the other tensor's pixels, one for one.
---@param axis Axis
---@return boolean
function Phases:maps_pixels(axis)
    local places = numbers.ceil_div(axis.input.value, axis.stride.value)
    return self.has_one and axis.pad.value == 0 and places == axis.output.value
end

---How many neighbouring places a work-item can store at once in a plane of the result.
---@param output Operand
---@param is_gathered boolean
---@return integer? places none where a phase would write scattered elements
function Phases:run_in_planes(output, is_gathered)
    local w = self.conv.w
    if not output:is_planar() or output.tensor:is_padded() then
        return nil
    end
    local is_unstrided = index.volume(self.digits).value == 1
    local pixels = output:consecutive_pixels(function(axis)
        return axis == w or is_unstrided
    end)
    local spread = self.digits[#self.digits][2].value
    local fills_words = pixels * output.tensor.type.size % 4 == 0 and pixels % 2 == 0
    local is_whole = spread == 1 or self.has_one and spread == 2 and (fills_words or is_gathered)
    -- Pairs of 16-bit sums fill a warp's sectors. Longer runs are slower than pairs where they are out of line.
    local wants_more = (spread > 1 or output.tensor.type.size == 1) and (pixels % 8 == 0 or is_gathered)
    return is_whole and numbers.gcd(pixels // spread, wants_more and LONGEST_RUN or 2) or nil
end

---Names the pixel at the kernel's place. Where one phase does all the work, it first opens a loop over the others.
---@param kernel Kernel
---@param axes Axis[] whose phases that loop covers
---@return Lines
---@return Condition is_working
function Phases:open(kernel, axes)
    local names, lines, is_working = kernel.names, {}, index.TRUE
    local own = { table.unpack(self.digits, 1, self.has_one and #axes or 0) }
    lines[1] = kernel:unrolled("phase", index.volume(own))
    if #own > 0 then
        lines[2] = kernel:digits(names.phase, own)
        for _, axis in ipairs(axes) do
            is_working = is_working & index.equal(names["phase_" .. axis.name], working_phase(axis))
        end
    end
    local pixel = tiled.let_each(kernel, self.conv.axes, "i", function(axis)
        local is_in_run = self.has_one and axis == self.conv.w and #axes < #self.conv.axes
        return names["place_" .. axis.name] * axis.stride + (is_in_run and 0 or names["phase_" .. axis.name])
    end)
    return { lines, pixel }, is_working
end

---Stores a run of channels at one place.
---@param result Result
---@param pack Pack
---@param ic Expr
---@param sums? string none for one element that is to be summed again
---@return Lines
function Phases:store_channels(result, pack, ic, sums)
    local sum_type = result.sum_type(self.conv)
    local opening, is_working = self:open(pack.kernel, self.conv.axes)
    local value = sums and text.operand(is_working:choose(sums, pack:splat("0", sum_type)))
    return {
        opening,
        value and result:store(pack, { ic = ic + pack.index }, value, sum_type) or result:store_plain_sum(pack, ic),
        pack.kernel:close(),
    }
end

---Stores one channel at a run of places, with the zeros that lie between them.
---@param result Result
---@param pack Pack
---@param ic Expr
---@param sums string
---@param gather? fun(run: integer): string, View where the run goes, if not to the result
---@return Lines
function Phases:store_in_plane(result, pack, ic, sums, gather)
    local conv, kernel, sum_type = self.conv, pack.kernel, result.sum_type(self.conv)
    local opening, is_working = self:open(kernel, conv.outer_axes)
    local spread = self.digits[#self.digits][2].value
    local row = Pack.new(kernel, pack.width * spread)
    if spread > 1 then
        local elements = text.times(row.width, function(i)
            local sum = pack.width == 1 and sums or ("%s.s%d"):format(sums, i // spread)
            return i % spread == working_phase(conv.w) and sum or "0"
        end)
        sums = ("(%s)(%s)"):format(row:c_type(sum_type), text.join(elements, ", "))
    elseif self.has_one and working_phase(conv.w) ~= 0 then
        is_working = Condition.FALSE
    end
    -- The run may pass the end of a row.
    local changes, carried = { ic = ic }, row.index
    for i = #conv.axes, 1, -1 do
        local axis = conv.axes[i]
        local coordinate = kernel.names["i" .. axis.name] + carried
        local wraps = i > 1 and conv.w.input.value % row.width ~= 0
        changes["i" .. axis.name] = wraps and coordinate % axis.input or coordinate
        carried = wraps and coordinate // axis.input or index.of(0)
    end
    local naming, view = "", result.destination:at(kernel, { ic = ic })
    if gather then
        naming, view = gather(row.width)
    end
    local value = text.operand(is_working:choose(sums, row:splat("0", sum_type)))
    return { opening, naming, result:store(row, changes, value, sum_type, view:shifted(row.index)), kernel:close() }
end

return Phases
