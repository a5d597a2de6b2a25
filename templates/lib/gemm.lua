-- The implicit-GEMM skeleton: C[m][n] = sum over k of A[m][k] * B[n][k], in tiles staged through local memory.
-- An op says where the operands lie and what becomes of the sums; the target's engine stages and multiplies.
-- gemm/shape.lua and gemm/engine.lua say what each gives.
local Kernel = require "lib.kernel"
local Pack = require "lib.pack"
local Staged = require "lib.gemm.staged"
local choice = require "lib.gemm.choice"
local index = require "lib.index"
local numbers = require "lib.numbers"
local text = require "lib.text"
local types = require "lib.types"

---@class Gemm: GemmShape
---@field program Program
---@field engine Engine
---@field tile GemmTile
---@field run integer
---@field steps integer tiles along k
---@field splits integer the best number of parts for the sum
---@field used_m Expr rows of a tile
---@field strand_lengths { m: Expr, n: Expr } in a tile
---@field m_strands integer
---@field n_strands integer
---@field k_strands integer
---@field result_size integer bytes written for each sum
---@field sum_type DataType
---@field kernel Kernel
---@field a StagedOperand
---@field b StagedOperand
local Gemm = {}
Gemm.__index = Gemm

local LONG_ROW_BYTES = 1024
local FORESEEN_BYTES, MOST_FORESIGHT = 8e6, 3 -- more would push each other out of the cache

---@type table<string, Choices>
Gemm.PARAMS = {
    tile_m = { 16, 32, 64, 128, 256 },
    tile_n = { 16, 32, 48, 64, 96, 128, 192, 256 },
    tile_k = { 8, 16, 32, 64, 128, 256 },
    threads = { 16, 32, 64, 128, 256 },
    stages = { 2, 3, 4, 5, 6 },
}

---@param program Program
---@return Engine
local function engine_of(program)
    program:require(program.target.tiles, "the target has no tile primitives")
    program:require(program:float_type() == types.f32, "it has no f64 arithmetic")
    return (require(program.target.tiles))
end

---@param program Program
---@param data_type DataType
---@return integer elements that must be consecutive and aligned in an operand
function Gemm.run_length(program, data_type)
    return engine_of(program).run_length(data_type)
end

---@param program Program
---@param data_type DataType
---@return integer[] lengths of the pieces in which a run can be fetched, longest first
function Gemm.piece_lengths(program, data_type)
    local lengths = { Gemm.run_length(program, data_type) }
    while lengths[#lengths] > math.max(engine_of(program).least_copy // data_type.size, 1) do
        table.insert(lengths, lengths[#lengths] // 2)
    end
    return lengths
end

---@param program Program
---@return integer rows below which a tile is hardly cheaper
function Gemm.smallest_side(program)
    return engine_of(program).smallest_side
end

---@param program Program
---@param data_type DataType
---@param result_type string
---@return integer elements of k at each place of a `Slide`
function Gemm.slide_depth(program, data_type, result_type)
    local engine, product = engine_of(program), { program = program, a_type = data_type, result_type = result_type }
    local depth = engine.slide_depth and engine.slide_depth(product)
    program:require(depth, "the target cannot slide a tile of this type")
    return depth --[[@as integer]]
end

---@param program Program
---@param data_type DataType
---@return boolean whether the target takes `b_sampling`
function Gemm.samples(program, data_type)
    return engine_of(program).sampled_size == data_type.size
end

---@param program Program
---@return boolean whether the target takes a `Gathering`
function Gemm.gathers(program)
    return engine_of(program).lends_tiles or false
end

---@param program Program
---@param shape GemmShape
---@return Gemm
function Gemm.new(program, shape)
    local a, b = shape.a_type, shape.b_type
    assert(a == b or not (a.is_float or b.is_float), "only integer operands may differ in type")
    local engine = engine_of(program)
    local gemm = setmetatable(text.with(shape, { program = program, engine = engine }), Gemm) --[[@as Gemm]]
    gemm.run, gemm.sum_type = engine.run_length(shape.a_type), shape.a_type.is_float and types.f32 or types.s32
    gemm.result_size = types.named(shape.result_type).size * (shape.result_spread or 1)
    gemm.n_strands = shape.slide and shape.slide.taps or 1
    gemm.tile, gemm.splits = choice.choose(gemm)
    gemm.steps = numbers.ceil_div(shape.k.value, gemm.tile.k)
    local strands = gemm:choose_strands()
    gemm.m_strands, gemm.k_strands = shape.can_split and 1 or strands, shape.can_split and strands or 1
    return gemm
end

---Gives a thread's rows of a tile to different strands, so that it works out one address for all. Where a row is so
---long that its neighbours in memory do not matter, each row gets its own, and the address is the work-group's.
---@return integer
function Gemm:choose_strands()
    local tile = self.tile
    if self.slide then
        return tile.k // self.slide.depth.value
    elseif not (self.repeats and self.engine.uses_strands) then
        return 1
    end
    local rows = self.can_split and tile.k or tile.m
    local deposits = tile.deposits or tile.deposits_b
    local pieces = deposits and 1 or self.run // math.min(self.a_piece or self.run, self.b_piece or self.run)
    local passes = numbers.clamp(rows * Staged.LINE_RUNS * pieces // tile.threads, deposits and 4 or 1, rows)
    local has_long_rows = self.a_type.size < 4 and (self.distinct_n or 0) * self.a_type.size >= LONG_ROW_BYTES
    return numbers.gcd(self.repeats, has_long_rows and rows or passes)
end

---@return integer turns by which asking the cache for a tile precedes fetching it; 0 for never
function Gemm:choose_foresight()
    if not self.tile.deposits_b or self.b_sampling or (self.distinct_n or self.n.value) < self.n.value then
        return 0 -- the pipeline is deep, or most fetches find their lines in the cache
    end
    local bytes = 1.0 * self.splits * self.batches * (self.m.value + self.n.value) * self.tile.k * self.a_type.size
    return math.min(math.floor(FORESEEN_BYTES / bytes), MOST_FORESIGHT, self.steps // self.splits // 4)
end

---Names a place in the tile as `m` or `n`.
---@param name "m"|"n"
---@param place Expr
---@return string
---@return Condition exists false past the end of a strand
function Gemm:name_outer(name, place)
    local kernel, strands, first = self.kernel, self[name .. "_strands"], self.kernel.names["first_" .. name]
    local length = self.strand_lengths[name]
    if strands == 1 or name == "n" and place.hi < length.value then
        return (kernel:let(name, first + place)), name == "m" and index.less(place, self.used_m) or index.TRUE
    end
    local naming = { kernel:let("strand", place // length), (kernel:let(name, first + place % length)) }
    return text.join(naming), index.less(kernel.names[name], self[name] // strands)
end

---@param tile { n: integer, k: integer }
---@return integer elements of B that a step fetches
function Gemm:count_fetched_b(tile)
    local halo = self.slide and (self.slide.taps - 1) * self.slide.depth.value or 0
    return tile.n // self.n_strands * (tile.k + halo)
end

---@param tile { m: integer }
---@return integer
function Gemm:count_used_rows(tile)
    return tile.m - tile.m % (self.gathering and self.gathering.unit or 1)
end

---@param tile { m: integer, n: integer }
---@return integer
function Gemm:count_tiles(tile)
    local rows = self:count_used_rows(tile)
    return numbers.ceil_div(self.m.value, rows) * numbers.ceil_div(self.n.value, tile.n) * self.batches
end

---Renders one of an engine's templates.
---@param template string
---@param env? table
---@return string
function Gemm:render(template, env)
    local shared = { gemm = self, tile = self.tile, engine = self.engine, text = text }
    return self.kernel:render(template, text.with(env or {}, shared))
end

---Where a slice of this step's tile of A starts in local memory.
---@param first Expr along k, within the step
---@param length integer
---@return Lines
---@return Expr row
---@return Expr column
function Gemm:find_slice(first, length)
    if not self.tile.holds_window then
        return {}, index.of(0), first
    end
    -- Past the end of k, B is zero and any slice will do.
    local declaration, k =
        self.kernel:let("k", index.min(self.kernel.names.step * self.program.sizes.TILE_K + first, self.k - length))
    local lines, row, column = self.window.find(self.kernel, k)
    local naming, shift = self.kernel:let("shift", row)
    return { declaration, lines, naming }, shift, column
end

---Opens a loop over pieces of a run of sums, for a result whose columns are alike only `together` at a time.
---@param pack Pack
---@param together integer
---@param first Expr the run's column
---@param sums? string
---@return string opening
---@return Pack piece
---@return Expr column
---@return string? sums of the piece
function Gemm:each_piece(pack, together, first, sums)
    local piece = Pack.new(self.kernel, numbers.gcd(pack.width, together))
    local opening = self.kernel:unrolled("place", pack.width // piece.width)
    local place = self.kernel.names.place
    local value = sums and ("((const %s *)&%s)[%s]"):format(piece:c_type(self.sum_type), sums, place)
    return opening, piece, first + place * piece.width, value
end

---@param op GemmOp
function Gemm:launch(op)
    local program, tile = self.program, self.tile
    program:define { { "TILE_M", tile.m }, { "TILE_N", tile.n }, { "TILE_K", tile.k } }
    local used = self:count_used_rows(tile)
    self.used_m = used < tile.m and program:size("USED_M", used) or program.sizes.TILE_M
    local taps = self.slide and program:size("SLIDING_TAPS", self.n_strands) or 1
    self.strand_lengths = { m = program.sizes.TILE_M // self.m_strands, n = program.sizes.TILE_N // taps }
    self.a = tile.holds_window and Staged.held(self, tile.m) or Staged.streamed(self, "a")
    self.b = Staged.streamed(self, "b")
    if self.window and not tile.holds_window then
        local in_matrix = op.a
        op.a = function(kernel, m, k)
            local finding, shift, column = self.window.find(kernel, k)
            local naming, row = kernel:let("shifted", m + shift)
            local lines, view = in_matrix(kernel, row, column)
            return { finding, naming, lines }, view
        end
    end
    self.kernel = Kernel.new(program, { summary = op.summary, group_size = tile.threads })
    self.kernel.most_registers = tile.most_registers
    local sizes = program.sizes
    program:define {
        { "TILES_M", numbers.ceil_div(self.m.value, used) },
        { "TILES_N", numbers.ceil_div(self.n.value, tile.n) },
        { "STEPS", self.steps },
    }
    local digits = text.concat(
        op.outer_digits,
        { { "split", sizes.SPLITS or 1 }, { "first_m", sizes.TILES_M, self.used_m // self.m_strands } },
        op.inner_digits or {},
        { { "first_n", sizes.TILES_N, self.strand_lengths.n } }
    )
    self.kernel:launch(self:render("lib/gemm.cl", { op = op, group_digits = digits, Pack = Pack }))
end

return Gemm
