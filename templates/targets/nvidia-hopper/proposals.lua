-- The tiles worth trying with wgmma, and what they cost on an H100.
local numbers = require "lib.numbers"
local sizing = require "targets.nvidia.sizing"
local staging = require "targets.nvidia.staging"
local text = require "lib.text"
local types = require "lib.types"
local whole_sums = require "targets.nvidia-hopper.whole_sums"

local proposals = {}

local BESIDE_L1 = 132 * 1024 -- of local memory. Pieces of runs pass through L1, which has what that leaves

-- Rows, columns, threads and stages; and the depth, if it is not the usual one
local LONG_SUMS = {
    { 64, 16, 128, 5 },
    { 64, 32, 128, 5 },
    { 64, 64, 128, 5 },
    { 64, 64, 128, 6, 128 },
    { 64, 128, 128, 4 },
    { 64, 192, 128, 5 },
    { 64, 256, 128, 5 },
    { 128, 64, 128, 4 },
    { 128, 128, 256, 6 },
    { 128, 192, 256, 5 },
    { 128, 256, 256, 4 },
    { 256, 128, 256, 4 },
}
local SHORT_SUMS = {
    { 64, 16, 128, 3 },
    { 64, 32, 128, 3 },
    { 64, 64, 128, 3 },
    { 64, 128, 128, 3 },
    { 128, 16, 128, 3 },
    { 128, 32, 128, 3 },
    { 128, 64, 128, 3 },
    { 128, 128, 128, 3 },
    { 128, 128, 128, 2 },
    { 128, 192, 256, 4 },
    { 128, 256, 256, 4 },
}
-- Rows, columns, threads and depth
local TF32 = {
    { 64, 32, 128, 64 },
    { 64, 64, 128, 64 },
    { 64, 192, 128, 32 },
    { 64, 256, 256, 64 },
    { 128, 64, 256, 64 },
    { 128, 128, 256, 64 },
    { 128, 192, 256, 64 },
    { 256, 64, 256, 64 },
    { 256, 128, 256, 64 },
}
local SAMPLES = { { 64, 64, 128, 128 }, { 128, 64, 256, 128 }, { 256, 128, 256, 64 } }
local PLANES = {
    { 64, 16, 128, 64 },
    { 64, 32, 128, 64 },
    { 64, 64, 128, 64 },
    { 64, 128, 128, 32 },
    { 128, 16, 256, 64 },
    { 128, 32, 256, 64 },
    { 128, 64, 256, 64 },
    { 128, 128, 256, 64 },
    { 128, 192, 256, 32 },
}
-- Rows and threads, and the columns for each tap
local SLIDING, TAP_COLUMNS = { { 64, 128 }, { 64, 256 }, { 128, 256 }, { 256, 256 } }, { 16, 32, 48, 64 }
-- With 48, each of a thread's copies has another column, and the addresses of so many pieces do not fit in registers.
local PIECEMEAL_TAP_COLUMNS = { 16, 32, 64 }

---@param gemm Gemm
---@return "planes"|"squares"|"samples"? conversion that the operands need
function proposals.conversion_of(gemm)
    if gemm.a_type == types.f32 then
        return staging.is_precise(gemm) and "planes" or not gemm.is_k_major and "squares" or nil
    end
    return gemm.b_sampling and "samples"
end

---@param gemm Gemm
---@return Rates
function proposals.rates(gemm)
    local conversion = proposals.conversion_of(gemm)
    if conversion == "planes" then
        return { products = 0.3, staging = 0.6, latency = 0.5, storing = 2, start = 2, parts = 0.25 }
    elseif conversion == "samples" then
        return { products = 0.04, staging = 0.55, latency = 0.05, storing = 0.8, start = 3, parts = 0.6, alone = 1.5 }
    elseif conversion then
        return { products = 0.053, staging = 0.53, latency = 0.16, storing = 0.6, start = 3, parts = 0.1, alone = 1.3 }
    end
    return { products = 0.055, staging = 0.22, latency = 0.17, storing = 2.5, start = 1, parts = 0.15 }
end

---@param gemm Gemm
---@param tile GemmTile
---@return number?
function proposals.estimate(gemm, tile)
    return sizing.has_whole_sums(gemm) and whole_sums.estimate(gemm, tile --[[@as WarpTile]]) or nil
end

---@param gemm Gemm
---@return TileWish[]
local function list_sliding(gemm)
    local size = gemm.a_type.size
    local most_stages = size == 4 and 3 or 5 -- tf32's B passes through L1, which has what the stages leave
    local copies_pieces = size == 2 and gemm.b_piece < gemm.run
    return sizing.propose_slides(gemm, SLIDING, copies_pieces and PIECEMEAL_TAP_COLUMNS or TAP_COLUMNS, most_stages)
end

---@param gemm Gemm
---@return boolean whether a long 16-bit sum runs along planes, in whole runs
local function has_whole_planes(gemm)
    local is_whole = gemm.a_piece == gemm.run and gemm.b_piece == gemm.run and not gemm.has_crossed_a
    return gemm.can_split and gemm.is_k_major and gemm.a_type.size == 2 and is_whole or false
end

---@param gemm Gemm
---@return TileWish[]
function proposals.list(gemm)
    local conversion = proposals.conversion_of(gemm)
    if gemm.slide then
        return list_sliding(gemm)
    elseif sizing.has_whole_sums(gemm) then
        return whole_sums.list(gemm)
    elseif conversion then
        return text.map(({ planes = PLANES, squares = TF32, samples = SAMPLES })[conversion], function(row)
            local stages = conversion == "squares" and row[1] * row[2] > 128 * 192 and 2 or 3
            return { m = row[1], n = row[2], threads = row[3], k = row[4], stages = stages }
        end)
    end
    local window = sizing.propose_window(gemm)
    if window then
        return { text.with(window, { stages = 3 }) }
    end
    local wishes, room = {}, gemm.program.settings.local_bytes
    if (gemm.b_piece or gemm.run) < gemm.run then
        room = math.min(room, BESIDE_L1)
    end
    for _, row in ipairs(gemm.can_split and LONG_SUMS or SHORT_SUMS) do
        local fitting = room // ((row[1] + row[2]) * (row[5] and row[5] * gemm.a_type.size or staging.STEP_BYTES))
        local stages = numbers.clamp(fitting, 2, row[4])
        local wish = { m = row[1], n = row[2], k = row[5], threads = row[3], stages = stages }
        -- A lane has two rows for each 64 of its group's, and those are what it stores together in a plane.
        local lane_rows = 4 * wish.m // wish.threads
        if wish.m > 64 and (staging.is_precise(gemm) or gemm.stored_rows == 2) then
            wish.threads = 256
        end
        if gemm.gathering and wish.n <= 128 then -- another work-group has to cover the longer epilogue
            wish.stages = 2
        end
        if gemm.has_crossed_a and gemm.is_k_major and gemm.a_piece == 4 and gemm.run == 16 and wish.threads == 128 then
            wish.k, wish.stages = 64, 3 -- bytes come four at a time, and shorter steps spread the copies better
        end
        if has_whole_planes(gemm) and wish.m * wish.n == 64 * 128 then
            wish.k, wish.stages = 128, 3 -- memory gives longer stretches of a plane faster
        end
        local has_registers = wish.n <= 128 or not staging.is_precise(gemm)
        local suits = has_registers and sizing.suits_sum(gemm, wish) and (gemm.stored_rows ~= 4 or lane_rows == 4)
        wishes[#wishes + 1] = suits and wish or nil
    end
    return wishes
end

return proposals
