-- What the tensor-core engines share in registers: which rows and columns a lane has. The order of a tile's rows in
-- local memory is free, and is chosen so that a lane's sums are neighbours in the result.
local Pack = require "lib.pack"
local numbers = require "lib.numbers"
local ptx = require "targets.nvidia.ptx"
local staging = require "targets.nvidia.staging"
local types = require "lib.types"

local fragments = {}

local LONGEST_ROW_RUN = 4

---@param gemm Gemm
---@param tile WarpTile
---@return integer
function fragments.choose_row_run(gemm, tile)
    local wanted = gemm.stored_rows or LONGEST_ROW_RUN
    if tile.interleaves then
        return 2
    elseif tile.turns_a then
        return numbers.gcd(tile.warp_m // 8, numbers.clamp(wanted, 2, LONGEST_ROW_RUN))
    end
    return gemm.stored_rows and numbers.gcd(tile.warp_m // 8, math.min(wanted, LONGEST_ROW_RUN)) or 1
end

---@param tile WarpTile
---@param i Expr counts a lane's rows
---@param quad Expr of lanes, within the warp
---@return Expr row from the warp's first
local function row_of(tile, i, quad)
    if tile.row_run == 1 then
        return i // 2 * tile.block_spacing + i % 2 * 8 + quad
    end
    return (i // tile.row_run * 8 + quad) * tile.row_run + i % tile.row_run
end

---Where the order of B's columns is not free, a lane has only two neighbours. It trades with the next lane for four,
---since writes to parts of sectors are slow.
---@param gemm Gemm
---@return boolean
local function trades(gemm)
    local tile = gemm.tile --[[@as WarpTile]]
    return not (gemm.is_k_major or tile.interleaves or tile.deals)
end

---@param gemm Gemm
---@return integer columns of a lane's sums that are neighbours
local function column_run(gemm)
    local tile = gemm.tile --[[@as WarpTile]]
    if not gemm.is_k_major then
        return 4
    end
    local widest = staging.RUN_BYTES // types.named(gemm.result_type).size
    local wanted = gemm.stored_rows and 2 or gemm.stored_columns or widest
    return numbers.gcd(tile.warp_n // 4, numbers.clamp(wanted, 2, widest))
end

---@param gemm Gemm
---@param operand StagedOperand
---@param row Expr
---@return Expr
function fragments.row_to_fetch(gemm, operand, row)
    local tile = gemm.tile --[[@as WarpTile]]
    if operand.name == "a" and tile.turns_a then -- the rows that lanes read together then fall in different banks
        local per_word = 4 // operand.type.size
        return (row // (8 * per_word) * 8 + row % 2 * 4 + row % 8 // 2) * per_word + row // 8 % per_word
    elseif not operand.is_k_major or operand.name == "a" and tile.row_run == 1 then
        return row
    elseif operand.name == "a" then
        local blocks, spacing = tile.warp_m // 16, tile.block_spacing
        local warp = row // (blocks * spacing) * (spacing // 16) + row % spacing // 16
        return warp * tile.warp_m + row_of(tile, row // spacing % blocks * 2 + row // 8 % 2, row % 8)
    end
    local run = column_run(gemm)
    return run == 2 and row or row // (4 * run) * (4 * run) + row % 8 // 2 * run + row // 8 % (run // 2) * 2 + row % 2
end

---Statements that fill the array `a_blocks` with a warp's fragments of one slice.
---@param gemm Gemm
---@return string
function fragments.turn_a(gemm)
    local function pair_halves(n)
        local env = { helper = "pair_halves", permute = ptx(gemm.program, "permute"), n = n }
        return gemm.program:helper(env.helper, "targets/nvidia/bytes.cl", env)
    end
    local env = { address = staging.address, pair_halves = pair_halves, types = types }
    return gemm:render("targets/nvidia/turned.cl", env)
end

---@param gemm Gemm
---@param store Store
---@param each function opens a loop
---@return string
function fragments.each_result(gemm, store, each)
    local tile = gemm.tile --[[@as WarpTile]]
    local width = gemm.stored_rows and math.min(tile.row_run, gemm.stored_rows) or column_run(gemm)
    local pack = Pack.new(gemm.kernel, width)
    local env = { store = store, each = each, pack = pack, row_of = row_of, column_run = column_run(gemm) }
    env.trade = trades(gemm)
        and gemm.program:helper("trade_pairs", "targets/nvidia/trade.cl", { swap = ptx(gemm.program, "swap_lanes") })
    return gemm:render("targets/nvidia/results.cl", env)
end

return fragments
