-- One channel in each group: bound by memory, so each item streams a run of channels and keeps its taps in registers.
local Conv = require "lib.conv"
local Gradients = require "ops.conv_bwd_weights.gradients"
local Operand = require "lib.conv.operand"
local depthwise = require "lib.conv.depthwise"
local index = require "lib.index"
local numbers = require "lib.numbers"
local text = require "lib.text"
local types = require "lib.types"

local FEW_TAPS, MOST_HELD_TAPS, LONG_SIDE = 9, 25, 7

---The innermost axes whose taps fit in registers together, and the others.
---@param conv Conv
---@return Axis[] held
---@return Axis[] spread over items
local function divide_axes(conv)
    local first = #conv.axes + 1
    while first > 1 and conv:volume("k", { table.unpack(conv.axes, first - 1) }).value <= MOST_HELD_TAPS do
        first = first - 1
    end
    return { table.unpack(conv.axes, first) }, { table.unpack(conv.axes, 1, first - 1) }
end

---@param conv Conv
---@return boolean whether the taps are few and the image so small that one block covers it, with no bounds to check
local function has_small_image(conv)
    local is_dense = #conv.axes == 2 and conv:volume("i").value == conv:volume("o").value
    local side = math.max(conv.axes[1].output.value, conv.w.output.value)
    return is_dense and conv:volume("k").value <= FEW_TAPS and side <= LONG_SIDE
end

---@param conv Conv
---@return integer channels for a GPU's work-item, at most
local function choose_channels(conv)
    local program = conv.program
    local is_long = (conv.MB * conv.G * conv:volume "o").value >= 128 * program.settings.parallel_items
    -- Strides leave little arithmetic for each read, so reads had better be wide.
    local reads_most = conv.w.stride.value > 1 and conv:volume("k").value <= FEW_TAPS and is_long
    return has_small_image(conv) and 2 or reads_most and 16 // types.named(program.declared.src.type).size or 4
end

---Pixels that share their reads, as many as leave registers for several work-groups on a compute unit.
---@param conv Conv
---@param plan DepthwisePlan
---@param h Axis|false the axis along which a block may have several rows
---@return integer height
---@return integer width
local function choose_block(conv, plan, h)
    local columns = conv.w.output.value
    if not h or conv:volume("k").value > FEW_TAPS then
        return 1, numbers.largest_divisor(columns, 8)
    elseif has_small_image(conv) and plan.run <= 2 then
        return h.output.value, columns
    end
    local is_strided, is_narrow = conv.w.stride.value > 1, types.named(conv.program.declared.src.type).size < 4
    local width = numbers.largest_divisor(columns, is_strided and 1 or is_narrow and LONG_SIDE or 2)
    local most = math.min(numbers.ceil_div(2 * LONG_SIDE, width), LONG_SIDE)
    return numbers.even_part(h.output.value, most), width
end

---On a GPU a work-group is a cache line of channels by a team of members, which take neighbouring pieces and add up
---their sums in local memory. That keeps the splits few while the work-items are many.
---@param program Program
---@param plan DepthwisePlan
---@param runs integer
---@param element_bytes integer
---@param sums integer in a work-item, for each channel
---@return integer runs_in_group
---@return integer members
local function form_team(program, plan, runs, element_bytes, sums)
    if not plan.is_coalesced then
        return 1, 1
    end
    local bytes_per_thread = sums * plan.run * types.f32.size
    local threads =
        math.min(depthwise.GROUP_SIZE, numbers.power_below(program.settings.local_bytes // bytes_per_thread))
    local runs_in_group = math.min(numbers.power_above(runs), 128 // (plan.run * element_bytes), threads)
    program:need_local_bytes(threads * bytes_per_thread)
    return runs_in_group, threads // runs_in_group
end

---@type Variant
return {
    priority = 40,
    params = text.with(Gradients.PARAMS, depthwise.BLOCK_PARAMS),
    build = function(program)
        local conv = Conv.new(program)
        local plan = depthwise.plan(conv, choose_channels(conv))
        local src = depthwise.input(Operand.bind(conv, "src", "i", plan.activations), plan)
        local diff_dst = depthwise.input(Operand.bind(conv, "diff_dst", "o", plan.activations), plan)
        local held, spread = divide_axes(conv)
        local h = plan.is_coalesced and #held == 2 and held[1].spacing.value == 1 and held[1]
        local height, width = choose_block(conv, plan, h)
        height, width = h and program:param("height_block", height) or 1, program:param("width_block", width)
        program:constrain(conv.w.output.value % width == 0, "width_block does not divide the width")
        program:define { { "WIDTH_BLOCK", width }, { "WIDTH_BLOCKS", conv.w.output.value // width } }
        local places = conv:digits("o", conv.outer_axes)
        local HEIGHT_BLOCK = program:size("HEIGHT_BLOCK", height)
        if h and height > 1 then
            places[#places] = { "oh", index.ceil_div(h.output, HEIGHT_BLOCK), HEIGHT_BLOCK }
        end

        local runs = index.ceil_div(index.round_up(conv.G, plan.block), plan.run)
        local is_serial, rows = program.target.is_serial, conv.MB * index.volume(places)
        local takes_rows = is_serial and (rows * runs).value >= program.settings.parallel_items
        local pieces_in_row = takes_rows and index.of(1) or program.sizes.WIDTH_BLOCKS
        local pieces = rows * pieces_in_row
        local sums = conv:volume("k", held).value + (program.declared.diff_bias and 1 or 0)
        local runs_in_group, members = form_team(program, plan, runs.value, src.tensor.type.size, sums)
        local items = (runs * conv:volume("k", spread)).value * plan.lanes * members
        local room = program.settings[is_serial and "compute_units" or "parallel_items"]
        room = plan.is_coalesced and plan.run > 4 and room * 3 // 4 or room -- so many registers leave room for fewer
        local wanted = math.max(room // items, 1)
        local splits = Gradients.split(program, numbers.ceil_div(pieces.value, members), wanted, "PIECES_PER_SPLIT")
        program:size("MEMBERS", members)
        local gradients = Gradients.new(conv, splits, plan.weights, { g = runs.value * plan.run })

        local summary = "Each item sums %d taps of %d channels over its pieces of rows."
        local kernel, pack = depthwise.kernel(program, summary:format(conv:volume("k", held).value, plan.run), plan)
        kernel.group_size = plan.is_coalesced and runs_in_group * members or kernel.group_size
        kernel:launch(kernel:render("ops/conv_bwd_weights/depthwise.cl", {
            conv = conv,
            pack = pack,
            f32 = types.f32,
            text = text,
            src = src,
            diff_dst = diff_dst,
            gradients = gradients,
            held = held,
            h = height > 1 and h,
            rows = places,
            spread = spread,
            runs = runs,
            pieces = pieces,
            pieces_in_row = pieces_in_row,
            images = numbers.gcd(conv.MB.value, src.tensor:block_of(1)), -- neighbours in memory, so also among pieces
            is_coalesced = plan.is_coalesced,
            runs_in_group = runs_in_group,
            sums = sums,
        }))
        gradients:finish()
    end,
}
