-- One channel in each group: bound by memory, so each item streams a run of channels and keeps its taps in registers.
local Conv = require "lib.conv"
local Gradients = require "ops.conv_bwd_weights.gradients"
local Operand = require "lib.conv.operand"
local depthwise = require "lib.conv.depthwise"
local index = require "lib.index"
local numbers = require "lib.numbers"
local sharing = require "ops.conv_bwd_weights.depthwise"
local text = require "lib.text"
local types = require "lib.types"

---The innermost axes whose taps fit in registers together, and the others.
---@param conv Conv
---@return Axis[] held
---@return Axis[] spread over items
local function divide_axes(conv)
    local first = #conv.axes + 1
    while first > 1 and conv:volume("k", { table.unpack(conv.axes, first - 1) }).value <= sharing.MOST_HELD_TAPS do
        first = first - 1
    end
    return { table.unpack(conv.axes, first) }, { table.unpack(conv.axes, 1, first - 1) }
end

---@type Variant
return {
    priority = 40,
    params = text.with(Gradients.PARAMS, depthwise.BLOCK_PARAMS),
    build = function(program)
        local conv = Conv.new(program)
        local plan = depthwise.plan(conv, sharing.choose_channels(conv))
        local src = depthwise.input(Operand.bind(conv, "src", "i", plan.activations), plan)
        local diff_dst = depthwise.input(Operand.bind(conv, "diff_dst", "o", plan.activations), plan)
        src = sharing.spares_diff_dst(conv) and src:stored_in(src.tensor:transient()) or src
        local held, spread = divide_axes(conv)
        local h = plan.is_coalesced and #held == 2 and held[1].spacing.value == 1 and held[1]
        local height, width = sharing.choose_block(conv, plan, h)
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
        local spread_taps, team = conv:volume("k", spread).value, { runs = 1, members = 1 }
        if plan.is_coalesced then
            local columns_read = ((width - 1) * conv.w.stride + conv.w.kernel).value
            local rows_read = h and ((height - 1) * h.stride + h.kernel).value or 1
            team = sharing.form_team(conv, plan, {
                runs = runs.value,
                pieces = pieces.value,
                block = height * width,
                reads = height * width + math.min(rows_read * columns_read, conv:volume("i").value),
                sums = sums,
                spread = spread_taps,
            })
        else
            local room = program.settings[is_serial and "compute_units" or "parallel_items"]
            team.splits = math.max(room // (runs.value * spread_taps * plan.lanes), 1)
        end
        local runs_in_group, members, wanted = team.runs, team.members, team.splits
        local splits = Gradients.split(program, numbers.ceil_div(pieces.value, members), wanted, "PIECES_PER_SPLIT")
        program:size("MEMBERS", members)
        local gradients = Gradients.new(conv, splits, plan.weights, { g = runs.value * plan.run })

        local summary = "Each item sums %d taps of %d channels over its pieces of rows."
        local kernel, pack = depthwise.kernel(program, summary:format(conv:volume("k", held).value, plan.run), plan)
        kernel.group_size = plan.is_coalesced and runs_in_group * members or kernel.group_size
        kernel.most_registers = team.most_registers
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
