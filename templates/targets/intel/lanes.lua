-- Lane primitives as sub-group operations: block reads bring operands in, and shuffles spread one lane's to all.
local LaneTile = require "lib.lanes"
local Pack = require "lib.pack"
local index = require "lib.index"
local numbers = require "lib.numbers"
local text = require "lib.text"

---@class SubGroupTile: LaneTile
---@field is_staged? boolean
local Tile = LaneTile.extend()
Tile.is_sub_group, Tile.broadcasts_from_memory = true, false

-- Eight lanes of one word fill one register, which is the shape that Xe's dp4a takes.
local MMAD_LANES = 8

function Tile.transposed_shape(settings, rows, blocks)
    rows = rows or settings.lanes
    local values = settings.registers * 8 // settings.lanes
    -- Under half the registers accumulate; the rest hold eight steps of both operands.
    local most_blocks = math.max(values * 3 // 4 // (rows + 16), 1)
    local steps = rows > settings.lanes and 4 or 8
    return { lanes = settings.lanes, rows = rows, blocks = numbers.largest_divisor(blocks, most_blocks), steps = steps }
end

function Tile.mmad_shape(_, columns, channels, input)
    local rows = numbers.round_up(columns, 4) * 5 < numbers.round_up(columns, 8) * 4 and 4 or 8
    local most_blocks = input.size == 2 and 2 or 4 -- widened operands take room
    local blocks = math.min(numbers.power_above(numbers.ceil_div(channels, MMAD_LANES)), most_blocks)
    return { lanes = MMAD_LANES, rows = rows, blocks = blocks }
end

function Tile.mmad_weights(lanes)
    return ("4i%do%di"):format(lanes, lanes), lanes
end

---@param name string
---@param position integer
---@param width integer
local function component(name, position, width)
    return width == 1 and name or ("%s.s%x"):format(name, position)
end

---Declares a vector whose components are the steps of an operand. Where some may be padding, each is read by itself,
---so that only those at the ends are checked.
---@param pack Pack
---@param name string
---@param view_of fun(step: Index): View
---@param as? DataType
---@return string
local function load_steps(pack, name, view_of, as)
    local view = view_of(pack.element)
    if pack:split_condition(view.guard).always or view.guard:is_varying() then
        return pack:load(name, view, as)
    end
    local declaration, nearby = pack:pointer(name .. "_at", view)
    local reads = text.times(pack.width, function(step)
        return pack:single():read(nearby(view_of(step)), as)
    end)
    local c_type = pack:c_type(as or view.type)
    return ("%s\nconst %s %s = (%s)(%s);"):format(declaration, c_type, name, c_type, text.join(reads, ", "))
end

---Reads `a`, with `span` consecutive rows of the tile across the lanes of each value.
---@param pack Pack of the steps
---@param operands Operands
---@return string[] declarations
---@return integer span
---@return fun(group: integer, step: integer): string, integer find the value that has these rows, and their first lane
function Tile:read_across_lanes(pack, operands)
    local sliding = operands.sliding
    local span = sliding and sliding.taps or self.lanes
    local reads = numbers.ceil_div(self.rows, span)
    local declarations = text.times(reads, function(i)
        if sliding then
            local is_used = index.less(pack.lane, (pack.width - 1) * sliding.stride + span)
            return self.pack:load(self.numbered("x", i, reads), sliding.line(i, pack.lane):only_if(is_used), self.type)
        end
        local row = pack.lane + i * self.lanes
        return load_steps(pack, self.numbered("x", i, reads), function(step)
            return operands.a(row, step):only_if(index.less(row, self.rows))
        end, self.type)
    end)
    return declarations, span, function(group, step)
        local name = self.numbered("x", group, reads)
        return sliding and name or component(name, step, pack.width), sliding and step * sliding.stride or 0
    end
end

function Tile:multiply_transposed(steps, operands)
    local program, pack = self.kernel.program, Pack.new(self.kernel, steps)
    local lines, span, find = self:read_across_lanes(pack, operands)
    for block = 0, self.blocks - 1 do
        local name = self.numbered("dy", block, self.blocks)
        table.insert(lines, pack:load(name, operands.b(block, pack.element), self.type))
    end
    for step = 0, steps - 1 do
        for block = 0, self.blocks - 1 do
            local row, dy = 0, component(self.numbered("dy", block, self.blocks), step, steps)
            while row < self.rows do
                local count, x, lane = math.min(self.rows - row, span - row % span, 8), find(row // span, step)
                local env = { count = count }
                local multiply = program:helper("multiply_transposed_" .. count, "targets/intel/transposed.cl", env)
                local call = ("%s(&acc[%d][%d], %s, %d, %s);"):format(multiply, block, row, x, lane + row % span, dy)
                table.insert(lines, call)
                row = row + count
            end
        end
    end
    return text.join(lines)
end

---Has the sub-groups of a work-group, which must all multiply the same rows, share the reading of them.
function Tile:stage_locally()
    self.is_staged = true
    self.kernel.program:need_local_bytes(self.rows * self.lanes * 4)
    return ("local uint staged[%d][%d] __attribute__((aligned(16)));"):format(self.rows, self.lanes)
end

---@param operands Operands
---@return string
function Tile:read_staged_rows(operands)
    local program = self.kernel.program
    if program.settings.local_block_io then
        program:need_extension "cl_intel_subgroup_local_block_io"
    end
    return self.kernel:render("targets/intel/stage.cl", {
        tile = self,
        a = operands.a,
        block_io = program.settings.local_block_io,
        text = text,
        sub_groups = self.kernel.group_size // self.lanes,
    })
end

function Tile:mmad(words, operands)
    local program, rows, columns =
        self.kernel.program, Pack.new(self.kernel, self.rows), Pack.new(self.kernel, self.lanes)
    program:constrain(self.rows == 4 or self.rows == 8, "MMAD takes 4 or 8 rows")
    local env = {
        words = words,
        rows = 1,
        sum = self.type.c,
        inner = self:dot(operands.a(0, 0).stored, operands.b(0, 0).stored),
    }
    env.inner = program:helper(("mmad%dx1"):format(words), "targets/intel/mmad.cl", env)
    env.rows = self.rows
    local mmad = program:helper(("mmad%dx%d"):format(words, self.rows), "targets/intel/mmad.cl", env)
    local declaration, nearby = columns:pointer("w", operands.b(0, 0))
    return text.join {
        self.is_staged and self:read_staged_rows(operands) or load_steps(rows, "dy", function(row)
            return operands.a(row, rows.lane)
        end),
        declaration,
        text.times(self.blocks, function(block)
            return ("%s(acc[%d], dy, %s);"):format(
                mmad,
                block,
                columns:read(nearby(operands.b(block, columns.element)))
            )
        end),
    }
end

function Tile.sum_lanes(_, value)
    return ("sub_group_reduce_add(%s)"):format(value)
end

return Tile
