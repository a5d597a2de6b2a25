-- The tiles, and their times on an H100, for data gradients with 8-bit or 16-bit channels last. With no splits to even
-- out the work-groups, the choice turns on how many there are and on what each can hide of the others' waits.
local numbers = require "lib.numbers"
local sizing = require "targets.nvidia.sizing"
local staging = require "targets.nvidia.staging"
local text = require "lib.text"
local units = require "lib.units"

local whole_sums = {}

-- Rows, columns, threads and stages
local TILES = {
    { 64, 16, 128, 3 },
    { 64, 32, 128, 3 },
    { 64, 64, 128, 3 },
    { 64, 128, 128, 3 },
    { 128, 16, 128, 3 },
    { 128, 32, 128, 3 },
    { 128, 48, 128, 3 },
    { 128, 64, 128, 3 },
    { 128, 96, 128, 3 },
    { 128, 128, 128, 3 },
    { 128, 128, 128, 2 },
    { 128, 192, 128, 2 },
    { 128, 192, 256, 4 },
    { 128, 256, 256, 4 },
    { 256, 96, 256, 4 },
    { 256, 128, 256, 4 },
}
local WINDOW_HEIGHTS, WINDOW_STAGES = { 64, 128, 256 }, { 4, 3 }

-- In microseconds. What work-groups on a compute unit take turns at:
local STAGING, WINDOW_READS = 0.46, 0.32 -- for 32 KiB of operands from global memory, and of a window that is held
local SHARE_OF_B, RAGGED_ROWS = 0.76, 1.29 -- how B weighs against A, and rows that fill no line against those that do
local RAGGED_BESIDE_WINDOW = 1.7 -- likewise, where B is all that a step fetches
local TURNOVER = 0.27 -- of a work-group
-- And what one takes by itself:
local STEP, PRODUCTS = 0.16, 0.11 -- of each step, and for 2^20 bytes of multiply-adds
local TWO_STAGES = 1.46 -- how many times as long steps take with a single tile on its way
local LAGGING, FILLING = 0.65, 0.75 -- likewise where a window's products run on into the next; for 32 KiB of a window
local START, STORING = 0.55, 5.1 -- the latter for 64 KiB of results from 128 threads
local EVENING = 0.38 -- how far work-groups that end at different times make up for a last wave that is not full

---@param gemm Gemm
---@param wish TileWish
---@return boolean
local function suits(gemm, wish)
    local size, whole_n = gemm.a_type.size, wish.n >= gemm.n.value
    local must_be_small = sizing.is_brief(gemm) and (size == 1 or gemm.fills_lines)
    local is_small_enough = not must_be_small or wish.m * wish.n <= 128 * 64
    local parts_sectors = (gemm.result_spread or 1) > 1 and wish.n * size % units.SECTOR ~= 0 and not whole_n
    return is_small_enough and not parts_sectors
end

---@param gemm Gemm
---@param window TileWish
---@return TileWish[]
local function list_windows(gemm, window)
    local wishes = {}
    for _, m in ipairs(WINDOW_HEIGHTS) do
        for _, stages in ipairs(WINDOW_STAGES) do
            for _, threads in ipairs(m * window.n > 128 * 128 and { 256, 128 } or { 128 }) do
                table.insert(wishes, text.with(window, { m = m, stages = stages, threads = threads }))
                wishes[#wishes + 1] = sizing.with_long_steps(gemm, wishes[#wishes], 1)
            end
        end
    end
    return wishes
end

---@param gemm Gemm
---@return TileWish[]
function whole_sums.list(gemm)
    local window = sizing.propose_window(gemm)
    if window then
        return list_windows(gemm, window)
    end
    local wishes, room = {}, gemm.program.settings.local_bytes
    for _, row in ipairs(TILES) do
        local fitting = room // ((row[1] + row[2]) * staging.STEP_BYTES)
        local wish = { m = row[1], n = row[2], threads = row[3], stages = numbers.clamp(fitting, 2, row[4]) }
        if suits(gemm, wish) then
            table.insert(wishes, wish)
            wishes[#wishes + 1] = row[4] == 3 and sizing.with_long_steps(gemm, wish, 2) or nil
        end
    end
    return wishes
end

---@param gemm Gemm
---@param tile WarpTile
---@return number microseconds
function whole_sums.estimate(gemm, tile)
    local most_steps, bytes = numbers.ceil_div(gemm.k.value, tile.k), tile.k * gemm.a_type.size
    local steps, columns = most_steps * (gemm.mean_depth or 1), gemm.n.value / numbers.ceil_div(gemm.n.value, tile.n)
    local fetched = (tile.holds_window and 0 or tile.m) + SHARE_OF_B * tile.n
    fetched = fetched * (gemm.fills_lines and 1 or tile.holds_window and RAGGED_BESIDE_WINDOW or RAGGED_ROWS)
    local shared_step = bytes * (STAGING * fetched + (tile.holds_window and WINDOW_READS * tile.m or 0)) / 2 ^ 15
    local own_step = (STEP + PRODUCTS * bytes * tile.m * tile.n / 2 ^ 20)
        * (tile.stages == 2 and most_steps > 2 and TWO_STAGES or 1)
        * (tile.holds_window and tile.lags and LAGGING or 1)
    local start = START + (tile.holds_window and FILLING * sizing.window_bytes(gemm, tile.m) / 2 ^ 15 or 0)
    local storing = STORING * tile.m * columns * gemm.result_size / 2 ^ 16 * 128 / tile.threads
    local function wave(groups)
        return numbers.overlapped(groups * (steps * shared_step + TURNOVER), start + steps * own_step + storing)
    end
    local mean = gemm:count_tiles(tile) / gemm.program.settings.compute_units
    local most, resident = math.ceil(mean), tile.resident
    local in_waves = most // resident * wave(resident) + (most % resident > 0 and wave(most % resident) or 0)
    local evenly = math.max(mean / resident, 1) * wave(math.min(math.max(mean, 1), resident))
    return in_waves + EVENING * (evenly - in_waves)
end

return whole_sums
