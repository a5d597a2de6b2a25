-- The tiles worth trying with mma.sync, how warps share one, and what it costs on an H100.
local fragments = require "targets.nvidia.fragments"
local numbers = require "lib.numbers"
local sizing = require "targets.nvidia.sizing"
local staging = require "targets.nvidia.staging"
local text = require "lib.text"
local types = require "lib.types"
local units = require "lib.units"

local WARP, BLOCK = 32, 16
-- Accumulator registers of a thread: with room for a second set of fragments, without spills, and at all.
local USUAL_SUMS, UNSPILT_SUMS, MOST_SUMS = 128, 160, 192
local MOST_UNWOVEN_STEPS = 6 -- so short a sum does not repay the masked fetches past its end
local SMALL_TILE = 64 * 32 -- its steps are so short that longer ones may pay
local LONGEST_UNSPLIT = 2560 -- of sums that such a tile takes whole; splits of longer ones fill the compute units

-- Rows and threads, and the columns for each tap
local SLIDING, TAP_COLUMNS = { { 32, 128 }, { 64, 128 }, { 128, 128 }, { 128, 256 }, { 256, 256 } }, { 16, 32, 64 }

local LONG_RATES =
    { products = 0.16, staging = 0.16, turn = 0.036, latency = 0.32, storing = 1.4, start = 1.5, parts = 0.24 }
local SHORT_RATES = text.with(LONG_RATES, { staging = 0.15, turn = 0.056, latency = 0.2, storing = 2.5, start = 0.74 })
local PRECISE_RATES = { staging = 0.07, turn = 0.08, latency = 0.2, storing = 3, start = 0.7, parts = 0.25 }

local planning = { BLOCK = BLOCK }

---@param gemm Gemm
---@return Rates
function planning.rates(gemm)
    if staging.is_precise(gemm) then
        return text.with(PRECISE_RATES, { products = gemm.a_type == types.f32 and 0.8 or 0.3 })
    end
    return gemm.can_split and LONG_RATES or SHORT_RATES
end

---@param gemm Gemm
---@return TileWish[]
local function list_sizes(gemm)
    local wishes, is_whole = {}, not gemm.can_split or gemm.k.value <= LONGEST_UNSPLIT
    for _, n in ipairs { 192, 128, 96, 64, 32, 16 } do
        for _, m in ipairs { 128, 64, 32, 16 } do
            local wish = { m = m, n = n }
            local suits = m * n <= 128 * 128 and sizing.suits_sum(gemm, wish)
            local may_lengthen = suits and is_whole and m * n <= SMALL_TILE and not gemm.gathering
            wishes[#wishes + 1] = suits and wish or nil
            wishes[#wishes + 1] = may_lengthen and sizing.with_long_steps(gemm, wish, 1) or nil
        end
    end
    return wishes
end

---@param gemm Gemm
---@return TileWish[]
function planning.propose_tiles(gemm)
    local wishes = {}
    if gemm.slide then
        for _, wish in ipairs(sizing.propose_slides(gemm, SLIDING, TAP_COLUMNS, 4)) do
            wishes[#wishes + 1] = sizing.count_sums(gemm, wish) <= UNSPILT_SUMS * wish.threads and wish or nil
        end
        return wishes
    end
    local window = sizing.propose_window(gemm)
    for _, wish in ipairs(window and { window } or list_sizes(gemm)) do
        for _, stages in ipairs(gemm.can_split and { 3, 4 } or { 2, 3 }) do
            table.insert(wishes, text.with(wish, { most_stages = stages }))
        end
    end
    return wishes
end

---The division of a tile among warps that loads the fewest fragments, of those that store whole sectors.
---@param gemm Gemm
---@param wish TileWish
---@param warps integer
---@return { m: integer, n: integer }?
local function divide_among_warps(gemm, wish, warps)
    local divisions, taps, result_size = {}, gemm.n_strands, types.named(gemm.result_type).size
    for _, along_m in ipairs { 1, 2, 4, 8 } do
        local along_n = warps // along_m
        if along_n > 0 and wish.m % (along_m * BLOCK) == 0 and wish.n % (along_n * taps * BLOCK) == 0 then
            table.insert(divisions, { m = wish.m // along_m, n = wish.n // along_n })
        end
    end
    return numbers.cheapest(divisions, function(warp)
        local held = gemm.slide and warp.n / 4 or 0 -- all taps' fragments stay in registers
        local parts_sectors = not gemm.stored_rows and warp.n * result_size % units.SECTOR ~= 0
        return (warp.m + warp.n // taps + held) * (parts_sectors and 2 or 1)
    end)
end

---@param gemm Gemm
---@param wish TileWish
---@param sums integer of a thread
---@return integer depth
---@return integer stages
local function choose_pipeline(gemm, wish, sums)
    local size = gemm.a_type.size
    -- With whole steps, the addresses of a thread's copies do not fit in registers beside so many sums.
    local is_halved = gemm.can_split and size == 2 and sums == USUAL_SUMS and not (gemm.is_k_major or wish.k)
    local k = wish.k or sizing.choose_depth(gemm, staging.STEP_BYTES // size // (is_halved and 2 or 1), size)
    local fitting = gemm.program.settings.local_bytes // ((wish.m + wish.n) * k * size)
    return k, wish.stages or numbers.clamp(fitting, 2, is_halved and 6 or assert(wish.most_stages))
end

---Copies that go between products keep their addresses in registers throughout, so there must be few, and room.
---@param gemm Gemm
---@param depth integer
---@param sums integer of a thread
---@return boolean
local function repays_weaving(gemm, depth, sums)
    local has_runs = math.min(gemm.a_piece or gemm.run, gemm.b_piece or gemm.run) == gemm.run
    return has_runs and sums <= USUAL_SUMS and gemm.k.value * (gemm.mean_depth or 1) > MOST_UNWOVEN_STEPS * depth
end

---@param gemm Gemm
---@param wish TileWish
---@return WarpTile?
---@return string? refusal
function planning.plan_tile(gemm, wish)
    local size, is_precise, columns = gemm.a_type.size, staging.is_precise(gemm), wish.n // gemm.n_strands
    local all_sums = sizing.count_sums(gemm, wish)
    local fewest = numbers.clamp(numbers.power_below(wish.m * wish.n // 512), 1, 4)
    local threads = wish.threads or WARP * (all_sums > 4 * WARP * MOST_SUMS and 8 or fewest)
    local warp, sums = divide_among_warps(gemm, wish, threads // WARP), all_sums // threads
    if not warp or sums > MOST_SUMS then
        return nil, "the threads cannot share this tile"
    elseif gemm.slide and columns ~= numbers.power_below(columns) then
        return nil, "the tile's rows fill no panel"
    end
    local k, stages = choose_pipeline(gemm, wish, sums)
    local tile = text.with(wish, { k = k, threads = threads, stages = stages, ahead = stages - 1 }) --[[@as WarpTile]]
    tile.warp_m, tile.warp_n, tile.block_spacing, tile.fetches_first = warp.m, warp.n, BLOCK, true
    tile.tap_blocks = gemm.slide and warp.n // gemm.n_strands // BLOCK
    tile.interleaves = not gemm.is_k_major and gemm.a_type == types.f32 -- ldmatrix cannot transpose f32
    tile.turns_a = gemm.has_crossed_a and gemm.is_k_major
    tile.row_run = fragments.choose_row_run(gemm, tile)
    if gemm.slide or repays_weaving(gemm, k, sums) then
        tile.slices, tile.lags = k * size // staging.SLICE_BYTES, not is_precise and sums <= USUAL_SUMS
    end
    return sizing.complete(gemm, tile, size, sums * 3 // 2 + 64)
end

return planning
