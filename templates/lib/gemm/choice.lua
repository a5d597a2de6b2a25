-- Chooses a tile and the number of splits together, by an estimate of the time that each pair would take.
local numbers = require "lib.numbers"
local text = require "lib.text"

local choice = {}

---An engine's costs in microseconds, fitted to timings on one device.
---@class Rates
---@field products number for 2^20 bytes of multiply-adds: their count times an operand's size
---@field staging number for 32 KiB of operands
---@field turn? number for each step, whatever its size
---@field latency number of a fetch, which a deep pipeline or a second work-group hides
---@field storing number for 64 KiB of results
---@field start number of a wave of work-groups
---@field alone? number how many times as long a step takes with only 128 threads on a compute unit
---@field parts number for a megabyte of partial sums to be added up

-- Bytes in a microsecond; microseconds for a second launch; bytes of partial sums at which they cost twice as much.
local MEMORY_RATE, LAUNCH, CACHED_PARTS = 3e6, 4, 3e7
local SATURATING_BYTES = 96 * 1024 -- on their way to a compute unit; with fewer, memory loses up to a tenth
local MOST_WAVES, NARROWEST_ROW = 4, 64

---@param bytes number
---@return number microseconds for a launch that copies them
function choice.estimate_copy(bytes)
    return LAUNCH + 2 * bytes / MEMORY_RATE
end

---What a tile comes to, however its sum is split.
---@class Workload
---@field tile GemmTile
---@field tiles integer
---@field steps integer
---@field step number microseconds
---@field fetched_n number columns of B for each element of k

---@param gemm Gemm
---@param tile GemmTile
---@param rates Rates
---@return Workload
local function workload_of(gemm, tile, rates)
    local least = (gemm.is_k_major or gemm.slide) and 1 or NARROWEST_ROW -- a narrower one takes as long to fetch
    local fetched_n = gemm:count_fetched_b(tile) / tile.k
    local products, staging = tile.m * tile.n / 2 ^ 20, (math.max(tile.m, least) + math.max(fetched_n, least)) / 2 ^ 15
    local step = tile.k * gemm.a_type.size * (rates.products * products + rates.staging * staging) + (rates.turn or 0)
    local steps = numbers.ceil_div(gemm.k.value, tile.k)
    return { tile = tile, tiles = gemm:count_tiles(tile), steps = steps, step = step, fetched_n = fetched_n }
end

---@param gemm Gemm
---@param work Workload
---@param splits integer
---@param rates Rates
---@return number microseconds
local function estimate(gemm, work, splits, rates)
    local tile, step, fetched_n = work.tile, work.step, work.fetched_n
    local size, steps = gemm.a_type.size, numbers.ceil_div(work.steps, splits)
    local storing = rates.storing * tile.m * tile.n * (splits > 1 and 4 or gemm.result_size) / 2 ^ 16
    local function wave(groups)
        local slowness = groups * tile.threads <= 128 and rates.alone or 1
        local waiting = rates.start + steps * rates.latency / (tile.ahead * groups)
        return groups * (steps * step * slowness + storing) + waiting
    end
    local on_unit = math.ceil(1.0 * work.tiles * splits / gemm.program.settings.compute_units)
    local last = on_unit % tile.resident
    local busy = on_unit // tile.resident * wave(tile.resident) + (last > 0 and wave(last) or 0)
    if not gemm.can_split then
        return busy
    end
    local parts = splits > 1 and 4.0 * splits * gemm.batches * gemm.m.value * gemm.n.value or 0
    local operands = 1.0 * size * gemm.batches * gemm.k.value * (gemm.m.value + (gemm.distinct_n or gemm.n.value))
    local rows = math.min(tile.m, gemm.m.value) + math.min(fetched_n, gemm.n.value)
    local in_flight = math.min(on_unit, tile.resident) * tile.ahead * rows * tile.k * size
    local memory = (operands + parts) / MEMORY_RATE * (1 + math.max(1 - in_flight / SATURATING_BYTES, 0) / 10)
    local both = numbers.overlapped(busy, memory)
    return both + (splits > 1 and LAUNCH + rates.parts * parts / 1e6 * (1 + parts / CACHED_PARTS) or 0)
end

---@param gemm Gemm
---@param work Workload
---@return integer[] counts that fill each compute unit with a whole number of work-groups
local function split_counts(gemm, work)
    local program, steps = gemm.program, work.steps
    if not gemm.can_split or program.given.splits then
        return { gemm.can_split and math.min(program.given.splits, steps) or 1 }
    end
    local counts = { 1 }
    for groups = 1, MOST_WAVES + work.tile.resident - 1 do
        local count = math.min(groups * program.settings.compute_units // work.tiles, steps)
        counts[#counts + 1] = count > counts[#counts] and count or nil
    end
    return counts
end

---@alias Candidate { tile: GemmTile?, splits: integer, time: number }

---@param gemm Gemm
---@param tile GemmTile
---@param rates Rates
---@param best Candidate so far
---@return Candidate best
local function challenge(gemm, tile, rates, best)
    local time = gemm.engine.estimate and gemm.engine.estimate(gemm, tile)
    if time then
        return time < best.time and { tile = tile, splits = 1, time = time } or best
    end
    local work = workload_of(gemm, tile, rates)
    local least_time = work.step * work.steps * work.tiles / gemm.program.settings.compute_units
    for _, splits in ipairs(least_time < best.time and split_counts(gemm, work) or {}) do
        time = estimate(gemm, work, splits, rates)
        best = time < best.time and { tile = tile, splits = splits, time = time } or best
    end
    return best
end

---The engine's proposals with the spec's parameters in place of their own, of which the quickest wins.
---@param gemm Gemm
---@return GemmTile
---@return integer splits
function choice.choose(gemm)
    local program, engine, given = gemm.program, gemm.engine, gemm.program.given
    local wishes = { m = given.tile_m, n = given.tile_n and given.tile_n * gemm.n_strands, k = given.tile_k }
    wishes.threads, wishes.stages = given.threads, given.stages
    local rates, best, refusal = engine.rates(gemm), { splits = 1, time = math.huge }, nil
    for _, proposal in ipairs(engine.propose_tiles(gemm)) do
        local tile, reason = engine.plan_tile(gemm, next(wishes) and text.with(proposal, wishes) or proposal)
        best, refusal = tile and challenge(gemm, tile, rates, best) or best, refusal or reason
    end
    program:constrain(best.tile, refusal or "no tile suits it")
    local tile = assert(best.tile)
    program:param("tile_m", tile.m)
    program:param("tile_n", tile.n // gemm.n_strands)
    program.params.tile_k = not gemm.slide and tile.k or nil
    program:param("threads", tile.threads)
    program:need_local_bytes(tile.local_bytes)
    program.params.stages = not tile.deposits and (tile.wished_stages or tile.stages) or nil
    return tile, best.splits
end

return choice
