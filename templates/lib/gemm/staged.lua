-- One operand's tile, as rows of runs that are consecutive in global memory, and how a work-group's threads share them.
local index = require "lib.index"
local numbers = require "lib.numbers"
local text = require "lib.text"
local types = require "lib.types"

---@class StagedOperand
---@field gemm Gemm
---@field name "a"|"b"
---@field type DataType
---@field is_k_major boolean
---@field extent integer along m or n
---@field rows integer
---@field runs integer in a row
---@field panel integer runs of one row that neighbouring threads fetch together
---@field stack integer passes that get the same `row`, which the engine tells apart
---@field gathers? boolean a thread holds all pieces of a run in registers, rather than one
---@field in_registers string the C type that a thread holds for each pass, if it deposits
---@field layers? integer tiles of `rows` in each stage
---@field pieces integer in which a run is fetched
---@field passes integer runs that each thread fetches; or pieces, where they are copied straight to local memory
---@field stages integer tiles in local memory
---@field deposits? boolean its runs pass through registers
---@field is_by_lines? boolean see `by_lines`
---@field is_held? boolean it is a window's matrix, fetched once for all steps
local Staged = {}
Staged.__index = Staged

Staged.LINE_RUNS = 8 -- in a cache line

---@param gemm Gemm
---@param name "a"|"b"
---@return boolean
function Staged.is_along_k(gemm, name)
    return gemm.is_k_major ~= (name == "a" and gemm.has_crossed_a or false)
end

---@param gemm Gemm
---@param name "a"|"b"
---@param extent integer
---@return StagedOperand
local function new(gemm, name, extent)
    return setmetatable({
        gemm = gemm,
        name = name,
        type = gemm[name .. "_type"],
        is_k_major = Staged.is_along_k(gemm, name),
        extent = extent,
        pieces = gemm.run // (gemm[name .. "_piece"] or gemm.run),
    }, Staged)
end

---An operand that is fetched a step at a time.
---@param gemm Gemm
---@param name "a"|"b"
---@return StagedOperand
function Staged.streamed(gemm, name)
    local tile = gemm.tile
    local self = new(gemm, name, name == "a" and tile.m or tile.n // gemm.n_strands)
    local depth = name == "a" and tile.k or gemm:count_fetched_b(tile) // self.extent
    local is_deposited_alone = name == "b" and tile.deposits_b
    local rows, length = self:rows_first(self.extent, depth)
    self.rows, self.runs = rows, length // gemm.run
    self.deposits, self.stages = tile.deposits or is_deposited_alone, is_deposited_alone and 2 or tile.stages
    self.panel = math.min(self.runs, self.deposits and tile.panel or Staged.LINE_RUNS)
    self.stack = is_deposited_alone and tile.stack or 1
    local sampling = name == "b" and gemm.b_sampling
    self.gathers = self.deposits and not sampling
    self.in_registers = sampling and types.vector("uint", sampling * gemm.b_piece * self.type.size // 4)
        or types.vector(self.type.c, gemm.run)
    local shares = self.rows // self.stack * self.runs * (self.gathers and 1 or self.pieces)
    self.passes = numbers.ceil_div(shares, tile.threads) * self.stack
    return self
end

---A window's matrix, as far as a tile of `m` rows reaches.
---@param gemm Gemm
---@param m integer
---@return StagedOperand
function Staged.held(gemm, m)
    local self = new(gemm, "a", m)
    self.rows, self.runs = numbers.round_up(m + gemm.window.halo, 8), gemm.window.width.value // gemm.run
    self.panel, self.is_held = numbers.gcd(self.runs, Staged.LINE_RUNS), true
    return self
end

---The same tile with one run standing for each cache line.
---@return StagedOperand
function Staged:by_lines()
    local runs = numbers.ceil_div(self.runs, Staged.LINE_RUNS)
    local passes = numbers.ceil_div(self.rows * runs, self.gemm.tile.threads)
    return text.with(self, {
        runs = runs,
        pieces = 1,
        stack = 1,
        passes = passes,
        is_by_lines = true,
        deposits = false,
        gathers = false,
    })
end

---Turns a place along m or n and one along k into a row and a place within it, or back.
---@generic T
---@param outer T
---@param k T
---@return T
---@return T
function Staged:rows_first(outer, k)
    if self.is_k_major then
        return outer, k
    end
    return k, outer
end

---Opens a loop over the passes that go with one slice of the multiply. With no turn to spare, all go with the first
---half of the slices.
---@param part Expr
---@return string
function Staged:share_of_passes(part)
    local kernel, slices = self.gemm.kernel, assert(self.gemm.tile.slices)
    local share = numbers.ceil_div(self.passes, self.gemm.tile.ahead > 1 and slices or math.max(slices // 2, 1))
    local spacing = self.gemm.tile.ahead > 1 and slices // numbers.ceil_div(self.passes, share) or 1
    local opening = kernel:unrolled("turn", share, true)
    local naming, pass = kernel:let("pass", part // spacing * share + kernel.names.turn)
    local is_due = index.equal(part % spacing, 0) & index.less(pass, self.passes)
    return text.join { opening, naming, kernel:skip_unless(is_due) }
end

---Opens a loop over this thread's runs or pieces, and names their `row`, `run` and `piece`.
---@param part? Expr only the copies that go with this slice of the multiply
---@return string
function Staged:each_run(part)
    local kernel, pieces = self.gemm.kernel, self.gathers and 1 or self.pieces
    local is_shared_out = part and not (self.deposits or self.is_by_lines)
    local opening = is_shared_out and self:share_of_passes(assert(part)) or kernel:unrolled("pass", self.passes, true)
    kernel:keep_apart(kernel.names.pass)
    local number = (kernel.names.pass // self.stack * self.gemm.tile.threads + kernel.names.thread) // pieces
    if self.is_by_lines then -- threads that are left over ask again, which spares a branch
        kernel:let("piece", 0)
        local naming = kernel:let("row", number // self.runs % self.rows)
        return text.join { opening, naming, (kernel:let("run", number % self.runs * Staged.LINE_RUNS)) }
    end
    local rows = self.rows // self.stack
    local exists = index.less(number, rows * self.runs)
    local row, run = number // self.runs, number % self.runs -- where the rows are no power of two
    if not self.gemm.slide then
        row, run = number // self.panel % rows, number // (self.panel * rows) * self.panel + number % self.panel
    end
    return text.join {
        opening,
        kernel:skip_unless(exists),
        kernel:let("piece", kernel.names.thread % pieces),
        kernel:let("row", row, { hi = rows - 1 }),
        (kernel:let("run", run, { hi = self.runs - 1 })),
    }
end

---Statements that move the tile of step `arrived` from registers to local memory.
---@return string
function Staged:deposit()
    local gemm, opening = self.gemm, self:each_run()
    local deposit = gemm.engine.deposit(gemm, self, self.name .. "_runs", gemm.kernel.names.pass)
    return text.join { opening, deposit, gemm.kernel:close() }
end

return Staged
