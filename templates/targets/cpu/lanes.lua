-- Lane primitives as vectors. Nothing is shuffled: an operand that is the same for all lanes is broadcast from memory.
local LaneTile = require "lib.lanes"
local Pack = require "lib.pack"
local numbers = require "lib.numbers"
local text = require "lib.text"
local types = require "lib.types"

---@class VectorTile: LaneTile
local Tile = LaneTile.extend()
Tile.is_sub_group, Tile.broadcasts_from_memory = false, true

function Tile.transposed_shape(settings, rows, blocks)
    -- With room for only one block of 8 rows, each product would need a load. That costs more than a ragged last tile.
    local is_cramped = not rows and settings.registers <= 16
    rows = rows or is_cramped and 4 or 8
    local most_blocks = numbers.clamp((settings.registers - 1) // (rows + 1), 1, 4)
    return {
        lanes = settings.lanes,
        rows = rows,
        blocks = (is_cramped and numbers.even_part or numbers.largest_divisor)(blocks, most_blocks),
        steps = 1,
    }
end

function Tile.mmad_shape(program, columns, channels, input)
    local settings = program.settings
    local has_dot = input.size == 1 and program.target.dot4
    local registers_per_word = has_dot and (program.target.dot4_registers or 1) or 4 // input.size
    local shapes = {}
    for blocks = math.min(4, numbers.ceil_div(channels, settings.lanes)), 1, -1 do
        local spare = settings.registers - (blocks + 1) * registers_per_word
        for rows = numbers.clamp(spare // blocks, 1, math.min(columns, 14)), 1, -1 do
            table.insert(shapes, { lanes = settings.lanes, rows = rows, blocks = blocks })
        end
    end
    return numbers.cheapest(shapes, function(shape)
        local tiles = numbers.ceil_div(columns, shape.rows) * numbers.ceil_div(channels, shape.blocks * shape.lanes)
        return tiles * (math.max(shape.rows * shape.blocks, 10) + (shape.rows + shape.blocks) / 2) -- products and loads
    end)
end

function Tile.mmad_weights(lanes, words)
    words = math.min(numbers.power_above(words), 16)
    return ("%s%di"):format(words > 1 and words .. "o" or "", lanes), words
end

---Declares one vector for each block of `b`.
---@param name string
---@param operands Operands
---@param step Index
---@param as DataType
---@return string[]
function Tile:read_blocks(name, operands, step, as)
    local declaration, nearby = self.pack:pointer(name .. "_at", operands.b(0, step))
    return text.concat(
        { declaration },
        text.times(self.blocks, function(block)
            local view = nearby(operands.b(block, step))
            return self.pack:load(self.numbered(name, block, self.blocks), view, as)
        end)
    )
end

function Tile:multiply_transposed(_, operands)
    local declaration, nearby = self.pack:pointer("x", operands.a(0, 0))
    local lines, group, guard = { self:read_blocks("dy", operands, 0, self.type), declaration }, {}, nil
    lines[3] = operands.upcoming and ("__builtin_prefetch(%s, 0, 2);"):format(nearby(operands.upcoming):address())
    for row = 0, self.rows do
        local view = row < self.rows and nearby(operands.a(row, 0))
        if guard and not (view and view.guard:given(guard).always and guard:given(view.guard).always) then
            table.insert(lines, guard:guard(text.join(group)))
            group = {}
        end
        if view then
            guard = view.guard
            table.insert(
                group,
                text.times(self.blocks, function(block)
                    local dy = self.numbered("dy", block, self.blocks)
                    return self.pack:accumulate(
                        ("acc[%d][%d]"):format(block, row),
                        view:element "const ",
                        dy,
                        self.type,
                        true
                    )
                end)
            )
        end
    end
    return text.join(lines)
end

---Copies the rows of `a` to the stack, with zeros where they do not exist, so that the products need no checks.
---@param words integer
---@param operands Operands
---@return Lines
function Tile:stage(words, operands)
    local kernel, pack = self.kernel, Pack.new(self.kernel, numbers.power_above(words))
    local opening = { ("%s staged[%d];"):format(pack:c_type(types.word), self.rows), kernel:unrolled("row", self.rows) }
    local row = kernel.names.row
    return {
        opening,
        pack:load("words", operands.a(row, pack.index)),
        ("staged[%s] = words;"):format(row),
        kernel:close(),
        "const uint *dy = (const uint *)staged;",
    }
end

function Tile:mmad(words, operands)
    local kernel = self.kernel
    local first, last = operands.a(0, 0), operands.a(self.rows - 1, words - 1)
    local is_staged = not (first.guard.always and last.guard.always)
    local lines = { is_staged and self:stage(words, operands), kernel:loop("word", 0, words, { unroll = 1 }) }
    local word, dot = kernel.names.word, self:dot(first.stored, operands.b(0, 0).stored)
    local declaration, nearby = self.pack:pointer("dy_at", operands.a(0, word))
    return text.join {
        lines,
        self:read_blocks("w", operands, word, types.word),
        declaration,
        text.times(self.rows, function(row)
            local a = is_staged and ("dy[%s]"):format(word + row * numbers.power_above(words))
                or nearby(operands.a(row, word)):element "const "
            return {
                not is_staged and ("const uint dy%d = %s;"):format(row, a),
                text.times(self.blocks, function(block)
                    local acc, w = ("acc[%d][%d]"):format(block, row), self.numbered("w", block, self.blocks)
                    return ("%s = %s(%s, %s, %s);"):format(acc, dot, is_staged and a or "dy" .. row, w, acc)
                end),
            }
        end),
        kernel:close(),
    }
end

function Tile:sum_lanes(value)
    local env = { scalar = self.type.c, lanes = self.lanes }
    return ("%s(%s)"):format(self.kernel.program:helper("sum_lanes", "targets/cpu/sum_lanes.cl", env), value)
end

return Tile
