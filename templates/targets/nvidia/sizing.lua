-- How large the tensor-core engines' tiles can be, and how many share a compute unit.
local Staged = require "lib.gemm.staged"
local numbers = require "lib.numbers"
local staging = require "targets.nvidia.staging"
local text = require "lib.text"

local sizing = {}

-- Of an H100's compute unit. They only steer the choice of tiles and splits.
local UNIT_REGISTERS, UNIT_BYTES = 65536, 224 * 1024
local BYTES_BESIDE_L1 = 196 * 1024 -- with more, L1 is too small for a B that slides through registers
local BRIEF_TERMS = 128
local MOST_GATHERED_BYTES = 72 * 1024 -- with more, a work-group has its compute unit to itself

---Whether it is a data gradient with 8-bit or 16-bit channels last.
---@param gemm Gemm
---@return boolean
function sizing.has_whole_sums(gemm)
    local has_patches = gemm.window and gemm.has_false_zeros
    local is_plain = not (gemm.can_split or gemm.has_crossed_a or gemm.stored_rows or has_patches)
    local has_runs = (gemm.a_piece or gemm.run) == gemm.run
    return is_plain and has_runs and gemm.a_type.size < 4 and not staging.is_precise(gemm)
end

---Where sums are brief, work-groups mostly wait for memory. Small tiles then do best: more run at once.
---@param gemm Gemm
---@return boolean
function sizing.is_brief(gemm)
    local turns_bytes = gemm.has_crossed_a and gemm.result_size == 1 -- again for each tile along n
    return not (gemm.can_split or turns_bytes) and gemm.k.value <= BRIEF_TERMS
end

---@param gemm Gemm
---@param wish TileWish
---@return boolean
function sizing.suits_sum(gemm, wish)
    if gemm.gathering and gemm.gathering.bytes(gemm:count_used_rows(wish), wish.n) > MOST_GATHERED_BYTES then
        return false
    end
    local must_be_small = sizing.is_brief(gemm) and not sizing.has_whole_sums(gemm)
    return not must_be_small or wish.m * wish.n * math.min(gemm.a_type.size, 2) <= 128 * 64
end

---@param gemm Gemm
---@param wish TileWish
---@return integer accumulator registers of all threads
function sizing.count_sums(gemm, wish)
    return wish.m * wish.n * (staging.is_precise(gemm) and 2 or 1)
end

---@param gemm Gemm
---@param m integer
---@return integer
function sizing.window_bytes(gemm, m)
    local held = Staged.held(gemm, m)
    return held.rows * held.runs * staging.RUN_BYTES
end

---The tile for holding a window, if one fits. Tall ones fetch the halo and B least often.
---@param gemm Gemm
---@return TileWish?
function sizing.propose_window(gemm)
    if not gemm.window or gemm.window.width.value * gemm.a_type.size % staging.SLICE_BYTES ~= 0 then
        return nil
    end
    local settings = gemm.program.settings
    local n = numbers.cheapest({ 16, 32, 48, 64, 96, 128 }, function(width)
        return numbers.ceil_div(gemm.n.value, width) * (width + 64)
    end)
    local m = 256
    local function is_too_tall()
        local is_alone = 2 * (sizing.window_bytes(gemm, m) + 2 * n * staging.STEP_BYTES) > UNIT_BYTES
        local sums = sizing.count_sums(gemm, { m = m, n = n })
        return is_alone or sums > 128 * 128 or gemm:count_tiles { m = m, n = n } < 2 * settings.compute_units
    end
    while m > 64 and is_too_tall() do
        m = m // 2
    end
    while m > 64 and sizing.window_bytes(gemm, m) + 3 * n * staging.STEP_BYTES > settings.local_bytes do
        m = m // 2
    end
    if sizing.window_bytes(gemm, m) + 3 * n * staging.STEP_BYTES <= settings.local_bytes then
        return { m = m, n = n, holds_window = true }
    end
end

---@param gemm Gemm
---@param heights integer[][] pairs of rows and threads
---@param widths integer[] columns for each tap
---@param most_stages integer
---@return TileWish[] tiles of a B that slides
function sizing.propose_slides(gemm, heights, widths, most_stages)
    local wishes, slide = {}, assert(gemm.slide)
    for _, row in ipairs(heights) do
        for _, columns in ipairs(widths) do
            for _, places in ipairs(slide.places) do
                local wish = { m = row[1], n = columns * slide.taps, k = places * slide.depth.value, threads = row[2] }
                local stage = (wish.m * wish.k + gemm:count_fetched_b(wish)) * gemm.a_type.size
                wish.stages = numbers.clamp(gemm.program.settings.local_bytes // stage, 2, most_stages)
                table.insert(wishes, wish)
            end
        end
    end
    return wishes
end

---A work-group that has its compute unit nearly to itself does better with fewer, longer steps.
---@param gemm Gemm
---@param wish TileWish
---@param most_on_unit integer
---@return TileWish? lengthened
function sizing.with_long_steps(gemm, wish, most_on_unit)
    local long_step = 2 * staging.STEP_BYTES // gemm.a_type.size
    local is_alone = gemm:count_tiles(wish) <= most_on_unit * gemm.program.settings.compute_units
    local is_long = gemm.k.value * (gemm.mean_depth or 1) >= 2 * long_step
    return is_alone and is_long and text.with(wish, { k = long_step }) or nil
end

---@param gemm Gemm
---@param most integer
---@param element_bytes integer in local memory
---@return integer depth that is no longer than the sum needs
function sizing.choose_depth(gemm, most, element_bytes)
    return numbers.clamp(numbers.power_above(gemm.k.value), staging.SLICE_BYTES // element_bytes, most)
end

---@param bytes integer in a row of a tile, if that is along m or n
---@param is_k_major boolean?
---@return boolean
local function fills_panels(bytes, is_k_major)
    local runs = bytes // staging.RUN_BYTES
    return is_k_major or runs % 8 == 0 or runs == numbers.power_below(runs) and runs > 1
end

---Adds what follows from a tile's size, if it can be staged.
---@param gemm Gemm
---@param tile WarpTile
---@param element_bytes integer in local memory, for each plane
---@param registers integer for each thread, roughly
---@return WarpTile?
---@return string? refusal
function sizing.complete(gemm, tile, element_bytes, registers)
    local fits_a = fills_panels(tile.m * element_bytes, Staged.is_along_k(gemm, "a"))
    if tile.k * element_bytes < staging.SLICE_BYTES then
        return nil, "tile_k is shorter than one tensor-core product"
    elseif gemm:count_used_rows(tile) == 0 then
        return nil, "tile_m is too short to gather its results"
    elseif not (fits_a and (gemm.slide or fills_panels(tile.n * element_bytes, gemm.is_k_major))) then
        return nil, "the tile's rows fill no panel"
    elseif not tile.slices then -- tiles with slices fetch past the last step, so they need all their stages
        tile.wished_stages = tile.stages
        tile.stages = math.min(tile.stages, math.max(numbers.ceil_div(gemm.k.value, tile.k), tile.deposits and 2 or 1))
        tile.ahead = math.min(tile.ahead, tile.stages)
    end
    if gemm.gathering then
        local bytes = gemm.gathering.bytes(gemm:count_used_rows(tile), tile.n)
        tile.a_room = math.max(tile.stages, numbers.ceil_div(bytes, tile.m * tile.k * element_bytes))
    end
    local of_a = tile.holds_window and 0 or tile.m * tile.k * (tile.a_room or tile.stages)
    local of_b = gemm:count_fetched_b(tile) * (tile.deposits_b and 2 or tile.stages)
    local held_bytes = tile.holds_window and sizing.window_bytes(gemm, tile.m) or 0
    tile.local_bytes = held_bytes + (of_a + of_b) * element_bytes * (tile.planes or 1)
    if tile.local_bytes > gemm.program.settings.local_bytes then
        return nil, "the tiles do not fit in local memory"
    end
    local by_registers = UNIT_REGISTERS // (math.min(registers, 256) * tile.threads)
    local room = gemm.slide and tile.deposits_b and BYTES_BESIDE_L1 or UNIT_BYTES
    tile.resident = math.max(math.min(by_registers, room // tile.local_bytes), 1)
    return tile
end

return sizing
