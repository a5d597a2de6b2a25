-- The tile engine on mma.sync: 16-byte runs are copied asynchronously into local memory, and each warp loads and
-- multiplies its part of the tile in blocks of 16 x 16.
local fragments = require "targets.nvidia.fragments"
local numbers = require "lib.numbers"
local ptx = require "targets.nvidia.ptx"
local sizing = require "targets.nvidia.sizing"
local staging = require "targets.nvidia.staging"
local text = require "lib.text"
local types = require "lib.types"

---@type Engine
local engine = text.with(staging, {
    smallest_side = 32,
    row_to_fetch = fragments.row_to_fetch,
    each_result = fragments.each_result,
})

local WARP, BLOCK = 32, 16
local MOST_SUMS = 128 -- accumulator registers of a thread

---The squarest division of a tile among warps.
---@param m integer
---@param n integer
---@param warps integer
---@return { m: integer, n: integer }?
local function divide_among_warps(m, n, warps)
    local divisions = {}
    for _, along_m in ipairs { 1, 2, 4, 8 } do
        local along_n = warps // along_m
        if along_n > 0 and m % (along_m * BLOCK) == 0 and n % (along_n * BLOCK) == 0 then
            table.insert(divisions, { m = m // along_m, n = n // along_n })
        end
    end
    return numbers.cheapest(divisions, function(warp)
        return warp.m + warp.n
    end)
end

function engine.rates(gemm)
    local is_precise, latency = staging.is_precise(gemm), gemm.can_split and 0.9 or 0.25
    local products, staged = is_precise and 0.75 or gemm.can_split and 0.15 or 0.3, is_precise and 0.3 or 0.2
    return { products = products, staging = staged, latency = latency, storing = 2, start = 1, parts = 0.25 }
end

function engine.propose_tiles(gemm)
    local wishes = { sizing.propose_window(gemm) }
    local most = not gemm.can_split and gemm.a_type.is_float and 128 * 64 or 128 * 128 -- leaves registers for a third
    for _, n in ipairs(#wishes == 0 and { 192, 128, 96, 64, 32, 16 } or {}) do
        for _, m in ipairs { 128, 64, 32, 16 } do
            local wish = { m = m, n = n }
            wishes[#wishes + 1] = m * n <= most and sizing.suits_sum(gemm, wish) and wish or nil
        end
    end
    return wishes
end

function engine.plan_tile(gemm, wish)
    local m, n, size, copies = wish.m, wish.n, gemm.a_type.size, staging.is_precise(gemm) and 2 or 1
    local warps = m * n * copies > 6 * WARP * MOST_SUMS and 8 or numbers.clamp(numbers.power_below(m * n // 512), 1, 4)
    local threads = wish.threads or warps * WARP
    local warp, sums = divide_among_warps(m, n, threads // WARP), m * n // threads * copies
    if not warp or sums > MOST_SUMS * 3 // 2 then
        return nil, "the threads cannot share this tile"
    end
    local k = wish.k or sizing.choose_depth(gemm, staging.STEP_BYTES // size, size)
    local fitting = gemm.program.settings.local_bytes // ((m + n) * k * size)
    local stages = wish.stages or numbers.clamp(fitting, 2, gemm.can_split and 3 or 2)
    local tile = text.with(wish, { k = k, threads = threads, stages = stages, ahead = stages - 1 }) --[[@as WarpTile]]
    tile.warp_m, tile.warp_n, tile.block_spacing, tile.fetches_first = warp.m, warp.n, BLOCK, true
    tile.interleaves = not gemm.is_k_major and gemm.a_type == types.f32 -- ldmatrix cannot transpose f32
    tile.turns_a = gemm.has_crossed_a and gemm.is_k_major
    tile.row_run = fragments.choose_row_run(gemm, tile)
    return sizing.complete(gemm, tile, size, sums * 3 // 2 + 64)
end

function engine.declare(gemm)
    return text.join {
        staging.declare(gemm.a),
        staging.declare(gemm.b),
        gemm:render "targets/nvidia/declare.cl",
    }
end

function engine.wait(gemm)
    return staging.wait_for_copies(gemm) .. "\nbarrier(CLK_LOCAL_MEM_FENCE);"
end

function engine.multiply(gemm)
    local program, is_f32 = gemm.program, gemm.a_type == types.f32
    local tile = gemm.tile --[[@as WarpTile]]
    local a, b = staging.product_types(gemm.a_type, gemm.b_type)
    local mma = ptx(program, "mma", {
        suffix = ("_%s_%s"):format(a, b),
        a = a,
        b = b,
        k = staging.SLICE_BYTES // gemm.a_type.size,
        is_float = gemm.a_type.is_float or false,
    })
    local products = { mma = mma, T = gemm.sum_type.c, rows = tile.warp_m // BLOCK, columns = tile.warp_n // BLOCK }
    return gemm:render("targets/nvidia/multiply.cl", {
        address = staging.address,
        turn_a = fragments.turn_a,
        is_precise = staging.is_precise(gemm),
        multiply = program:helper("multiply_blocks", "targets/nvidia/products.cl", products),
        to_tf32 = is_f32 and staging.to_tf32(gemm),
        load_matrices = function(operand)
            return ptx(program, "load_matrices", { suffix = operand.is_k_major and "" or "_transposed" })
        end,
    })
end

return engine
