-- How the depthwise weight gradient shares out its work on a GPU: channels, blocks of pixels, and teams.
local depthwise = require "lib.conv.depthwise"
local numbers = require "lib.numbers"
local types = require "lib.types"

local sharing = {}

sharing.MOST_HELD_TAPS = 25 -- in an item's registers

local FEW_TAPS, LONG_SIDE, LARGEST_BLOCK = 9, 7, 20
local LINE, SECTOR = 128, 32 -- bytes
-- Of an H100, for a microsecond: sectors that one compute unit reads, and bytes that all do together.
local SECTOR_RATE, CACHE_RATE = 1700, 5e6
-- Of an item. With the usual number, `parallel_items` of them fill the device.
local UNIT_REGISTERS, FEW_REGISTERS, USUAL_REGISTERS, MANY_REGISTERS = 65536, 64, 128, 168
local LAUNCH = 4.5 -- microseconds

---@param conv Conv
---@param side "i"|"o"
---@return number
local function count_bytes(conv, side)
    local size = types.named(conv.program.declared[side == "i" and "src" or "diff_dst"].type).size
    return 1.0 * size * conv.MB.value * conv.G.value * conv:volume(side).value
end

---@param conv Conv
---@return number bytes of both inputs
local function count_inputs(conv)
    return count_bytes(conv, "i") + count_bytes(conv, "o")
end

---@param conv Conv
---@return boolean
local function fits_in_cache(conv)
    return count_inputs(conv) < 0.75 * conv.program:cache_size()
end

---Where the cache has room for diff_dst but not for both, src had better not push it out: the next layer has just
---written it, and the data gradient reads it too.
---@param conv Conv
---@return boolean
function sharing.spares_diff_dst(conv)
    local has_room = 2 * count_bytes(conv, "o") <= conv.program:cache_size()
    return conv.program.target.read_advised ~= nil and has_room and not fits_in_cache(conv)
end

---@param conv Conv
---@return boolean
local function is_narrow(conv)
    return types.named(conv.program.declared.src.type).size < 4
end

---@param conv Conv
---@return boolean
local function has_few_taps(conv)
    return conv:volume("k").value <= FEW_TAPS
end

---@param conv Conv
---@return boolean whether the taps are few and the image so small that one block covers it, with no bounds to check
local function has_small_image(conv)
    local is_dense = #conv.axes == 2 and conv:volume("i").value == conv:volume("o").value
    local side = math.max(conv.axes[1].output.value, conv.w.output.value)
    return is_dense and has_few_taps(conv) and side <= LONG_SIDE
end

---@param conv Conv
---@return integer channels for a work-item, at most
function sharing.choose_channels(conv)
    local program = conv.program
    local is_long = (conv.MB * conv.G * conv:volume "o").value >= 128 * program.settings.parallel_items
    -- Strides leave little arithmetic for each read, so reads had better be wide.
    if conv.w.stride.value > 1 and has_few_taps(conv) and is_long and not has_small_image(conv) then
        return 16 // types.named(program.declared.src.type).size
    end
    local has_many_taps = not has_few_taps(conv) and conv:volume("k").value <= sharing.MOST_HELD_TAPS
    -- With fewer, registers are left for larger blocks or for more items.
    return (has_small_image(conv) or is_narrow(conv) and sharing.spares_diff_dst(conv) or has_many_taps) and 2 or 4
end

---Pixels that share their reads, as many as leave registers for several work-groups on a compute unit.
---@param conv Conv
---@param plan DepthwisePlan
---@param h Axis|false the axis along which a block may have several rows
---@return integer height
---@return integer width
function sharing.choose_block(conv, plan, h)
    local columns = conv.w.output.value
    if not h or not has_few_taps(conv) then
        return h and plan.run <= 2 and numbers.even_part(h.output.value, 2) or 1, numbers.largest_divisor(columns, 8)
    elseif has_small_image(conv) and plan.run <= 2 then
        return h.output.value, columns
    end
    local width = numbers.largest_divisor(columns, conv.w.stride.value > 1 and 1 or is_narrow(conv) and LONG_SIDE or 2)
    local most = math.min(numbers.ceil_div(2 * LONG_SIDE, width), LONG_SIDE)
    local tallest = numbers.clamp(LARGEST_BLOCK // width, most, math.min(most + 1, LONG_SIDE))
    local even = numbers.largest_divisor(h.output.value, tallest)
    return 2 * even > most and even or numbers.even_part(h.output.value, most), width
end

---@class DepthwiseWork
---@field runs integer of channels
---@field pieces integer blocks of pixels
---@field block integer pixels in one
---@field reads integer pixels that a piece reads
---@field sums integer in a work-item, for each channel
---@field spread integer taps that go to different items

---@class Team
---@field runs integer in a work-group
---@field members integer
---@field splits integer
---@field most_registers? integer of an item, if all splits are to run at once

---@param registers integer of an item
---@return integer work-groups that share a compute unit
local function count_resident(registers)
    return UNIT_REGISTERS // (registers * depthwise.GROUP_SIZE)
end

---@param conv Conv
---@param plan DepthwisePlan
---@param work DepthwiseWork
---@return integer registers to reckon with for an item
---@return boolean is_limit the compiler must be held to them, or it may take a few more
local function choose_registers(conv, plan, work)
    local is_small = has_small_image(conv)
    if plan.run <= 2 and has_few_taps(conv) and sharing.spares_diff_dst(conv) and not is_small then
        return FEW_REGISTERS, false
    end
    local registers = plan.run > 4 and MANY_REGISTERS or USUAL_REGISTERS
    -- On f32 with few taps, and on small images, the compiler does better unhindered.
    local gains = (is_narrow(conv) or not has_few_taps(conv)) and not is_small
    return registers, gains and (work.sums + work.block) * plan.run <= registers
end

---A work-group is a cache line of channels by a team of members, which take neighbouring pieces and add up their sums
---in local memory. That keeps the splits few while the work-items are many. Where there is little to read, a larger
---team takes all the pieces of just a sector of channels, which spares the launch that adds up splits.
---@param conv Conv
---@param plan DepthwisePlan
---@param work DepthwiseWork
---@return Team
function sharing.form_team(conv, plan, work)
    local program, settings = conv.program, conv.program.settings
    local run_bytes = plan.run * types.named(program.declared.src.type).size
    local bytes_per_thread = work.sums * plan.run * types.f32.size
    local function team_of(most_threads, width)
        local threads = math.min(most_threads, numbers.power_below(settings.local_bytes // bytes_per_thread))
        local runs = numbers.clamp(width // run_bytes, 1, math.min(numbers.power_above(work.runs), threads))
        return { runs = runs, members = threads // runs, splits = 1 }
    end
    local team, lone = team_of(depthwise.GROUP_SIZE, LINE), team_of(2 * settings.group_size, SECTOR)
    local registers, is_limit = choose_registers(conv, plan, work)
    local room = settings.parallel_items * count_resident(registers) // count_resident(USUAL_REGISTERS)
    team.splits = math.max(room // (numbers.round_up(work.runs, team.runs) * work.spread * team.members), 1)
    team.most_registers = is_limit and registers or nil
    local waves = numbers.ceil_div(numbers.ceil_div(work.runs, lone.runs) * work.spread, settings.compute_units)
    local time_alone = 1.0 * waves * work.pieces * work.reads / SECTOR_RATE
    local is_little = fits_in_cache(conv) and time_alone < LAUNCH + count_inputs(conv) / CACHE_RATE
    if is_little and team.splits > 1 and work.pieces > team.members and (program.given.splits or 1) == 1 then
        team, lone.members = lone, math.min(lone.members, numbers.power_above(work.pieces))
    end
    program:need_local_bytes(team.runs * team.members * bytes_per_thread)
    return team
end

return sharing
