-- The tile engine with no extension: operands are widened into local memory as [k][m or n], and each thread
-- accumulates outer products of 4-vectors. The next tile waits in registers while this one is multiplied.
local Pack = require "lib.pack"
local numbers = require "lib.numbers"

local engine = { smallest_side = 16, least_copy = 1 }

local RUN = 4
local RESIDENT_THREADS = 384 -- about, on a compute unit, with the registers that 64 sums take

function engine.run_length()
    return RUN
end

---Rows are padded where operands are transposed on the way in, which would otherwise hit one bank.
---@param gemm Gemm
---@param extent integer
local function row_length(gemm, extent)
    return extent + (gemm.is_k_major and RUN or 0)
end

function engine.rates(gemm)
    local widening = 4 / gemm.a_type.size
    return { products = 1.3 * widening, staging = 0.7 * widening, latency = 0.6, storing = 2, start = 1, parts = 0.2 }
end

function engine.propose_tiles()
    local wishes = {}
    for _, m in ipairs { 128, 64, 32, 16 } do
        for _, n in ipairs { 128, 64, 32, 16 } do
            table.insert(wishes, { m = m, n = n })
        end
    end
    return wishes
end

function engine.plan_tile(gemm, wish)
    local m, n, most_bytes = wish.m, wish.n, gemm.program.settings.local_bytes
    local threads = wish.threads or numbers.clamp(m * n // 64, math.min(m * n // 16, 64), 256)
    local bytes_per_k = 2 * 4 * (row_length(gemm, m) + row_length(gemm, n))
    local k = wish.k or math.min(numbers.power_below(most_bytes // bytes_per_k), 16)
    if n ~= numbers.power_below(n) then
        return nil, "tile_n must be a power of two"
    elseif threads * RUN * RUN > m * n or m * n > threads * 128 then
        return nil, "a thread holds 16 to 128 sums"
    elseif k < RUN or k * bytes_per_k > most_bytes then
        return nil, "the tiles do not fit in local memory"
    end
    return {
        m = m,
        n = n,
        k = k,
        threads = threads,
        stages = 2,
        ahead = 2,
        deposits = true,
        resident = math.min(numbers.ceil_div(RESIDENT_THREADS, threads), 6),
        local_bytes = k * bytes_per_k,
    }
end

---How threads divide a tile: each holds `rows` by `columns` blocks of 4 x 4, a whole thread grid apart.
---@param gemm Gemm
local function layout(gemm)
    local tile = gemm.tile
    local blocks = tile.m * tile.n // (tile.threads * RUN * RUN)
    local columns = numbers.clamp(math.min(2, blocks), numbers.ceil_div(blocks, tile.m // RUN), tile.n // RUN)
    local rows = blocks // columns
    local threads_n, thread = tile.n // (columns * RUN), gemm.kernel.names.thread
    return {
        rows = rows,
        columns = columns,
        step_m = tile.m // rows,
        step_n = tile.n // columns,
        own_m = thread // threads_n * RUN,
        own_n = thread % threads_n * RUN,
    }
end

function engine.declare(gemm)
    return gemm:render("targets/portable/declare.cl", { layout = layout(gemm), row_length = row_length })
end

function engine.row_to_fetch(_, _, row)
    return row
end

function engine.wait()
    return "barrier(CLK_LOCAL_MEM_FENCE);"
end

function engine.deposit(gemm, operand, runs, pass)
    local widened = Pack.new(gemm.kernel, RUN):convert(("%s[%s]"):format(runs, pass), operand.type, gemm.sum_type)
    return gemm:render("targets/portable/deposit.cl", { operand = operand, widened = widened })
end

function engine.multiply(gemm)
    return gemm:render("targets/portable/multiply.cl", { layout = layout(gemm), pack = Pack.new(gemm.kernel, RUN) })
end

function engine.add_element_of_a(gemm, sum, m, k)
    return ("%s += ((const local float *)a_tiles[%s][%s])[%s];"):format(sum, gemm.kernel.names.step % 2, k, m)
end

function engine.each_result(gemm, store, each)
    local pack = Pack.new(gemm.kernel, math.min(gemm.stored_rows or RUN, RUN))
    local env = { layout = layout(gemm), store = store, each = each, pack = pack }
    return gemm:render("targets/portable/results.cl", env)
end

return engine
