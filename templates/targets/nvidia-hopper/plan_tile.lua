-- Fills in a proposed tile: how warp groups share it, how its operands reach local memory, and how far ahead.
local fragments = require "targets.nvidia.fragments"
local numbers = require "lib.numbers"
local planes = require "targets.nvidia-hopper.planes"
local proposals = require "targets.nvidia-hopper.proposals"
local samples = require "targets.nvidia-hopper.samples"
local sizing = require "targets.nvidia.sizing"
local sliding = require "targets.nvidia-hopper.sliding"
local squares = require "targets.nvidia-hopper.squares"
local staging = require "targets.nvidia.staging"
local text = require "lib.text"

local GROUP_THREADS, GROUP_ROWS = 128, 64
local MOST_SUMS, MOST_SUMS_BESIDE_SQUARES = 192, 160 -- accumulator registers of a thread
local REGISTERS_OF_THREE_GROUPS = 168
local CONVERSIONS = { planes = planes, samples = samples, squares = squares }

---How operands that wgmma cannot take as they are reach local memory.
---@class Conversion
---@field type DataType in local memory
---@field planes? integer
---@field panel fun(k: integer, threads: integer): integer
---@field stored fun(gemm: Gemm, operand: StagedOperand): StagedOperand as it lies in local memory
---@field deposit fun(gemm: Gemm, operand: StagedOperand, runs: string, pass: Expr): string
---@field add_element_of_a? fun(gemm: Gemm, sum: string, m: Expr, k: Expr): string

---@class GroupTile: WarpTile
---@field conversion? Conversion
---@field is_precise boolean

---@param gemm Gemm
---@param tile GroupTile
---@return string? refusal
local function plan_conversion(gemm, tile)
    if gemm.slide then
        return not sliding.plan(gemm, tile) and "the taps do not fit in a tile of this width" or nil
    elseif tile.conversion == planes then
        tile.planes, tile.deposits, tile.stages, tile.ahead = planes.planes, true, 2, 2
    elseif tile.conversion == samples then
        tile.deposits_b = true
    elseif tile.conversion == squares then
        tile.deposits_b, tile.deals = true, true
        local divides = tile.k >= 16 and tile.n % 32 == 0 and tile.n // 4 % tile.panel == 0
        return not divides and "the threads cannot share this tile's squares" or nil
    end
end

---@param gemm Gemm
---@param wish TileWish
---@return WarpTile?
---@return string? refusal
return function(gemm, wish)
    local is_precise, conversion = staging.is_precise(gemm), CONVERSIONS[proposals.conversion_of(gemm)]
    local m, n = wish.m, wish.n
    local threads = wish.threads or GROUP_THREADS * (m * n > 128 * 128 and 2 or 1)
    local size = (conversion and conversion.type or gemm.a_type).size
    local groups, sums = threads // GROUP_THREADS, sizing.count_sums(gemm, wish) // threads
    local groups_m = numbers.gcd(groups, m // GROUP_ROWS)
    local divides = groups > 0 and m % GROUP_ROWS == 0 and (groups == groups_m or n % (groups * 64) == 0)
    if not divides or sums > (conversion == squares and MOST_SUMS_BESIDE_SQUARES or MOST_SUMS) then
        return nil, "the threads cannot share this tile"
    end
    local k = wish.k or sizing.choose_depth(gemm, staging.STEP_BYTES // size, size)
    local tile = text.with(wish, { k = k, threads = threads, is_precise = is_precise }) --[[@as GroupTile]]
    tile.conversion = conversion
    tile.turns_a = conversion == squares or gemm.has_crossed_a and gemm.is_k_major
    tile.lags = tile.stages > 3 and not is_precise and not tile.turns_a and not conversion
    tile.ahead, tile.panel = tile.stages - (tile.lags and 2 or 1), conversion and conversion.panel(k, threads)
    tile.warp_m, tile.warp_n, tile.block_spacing = m // groups_m // 4, n * groups_m // groups, GROUP_ROWS
    tile.row_run = fragments.choose_row_run(gemm, tile)
    local refusal = plan_conversion(gemm, tile)
    if refusal then
        return nil, refusal
    end
    local has_byte_planes = gemm.stored_rows and gemm.result_size == 1 and size == 1
    if has_byte_planes and sums == 128 and threads == GROUP_THREADS then
        tile.most_registers = REGISTERS_OF_THREE_GROUPS -- they take a few more, and lose a third work-group
    end
    local weaves = gemm.slide or tile.deposits_b or not conversion and gemm.k.value > tile.ahead * k
    tile.slices = weaves and k * size // staging.SLICE_BYTES or nil
    local passing = conversion and (m * k + gemm:count_fetched_b(tile)) // threads or 0
    return sizing.complete(gemm, tile, size, sums + 40 + passing)
end
