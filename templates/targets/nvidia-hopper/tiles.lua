-- The tile engine on wgmma: groups of four warps multiply straight from local memory, in the background.
-- f32 passes through registers on its way there: see planes.lua and squares.lua. So does a sampled B.
local fragments = require "targets.nvidia.fragments"
local index = require "lib.index"
local nvidia_ptx = require "targets.nvidia.ptx"
local proposals = require "targets.nvidia-hopper.proposals"
local samples = require "targets.nvidia-hopper.samples"
local sliding = require "targets.nvidia-hopper.sliding"
local squares = require "targets.nvidia-hopper.squares"
local staging = require "targets.nvidia.staging"
local text = require "lib.text"

---@type Engine
local engine = text.with(staging, {
    smallest_side = 64,
    rates = proposals.rates,
    estimate = proposals.estimate,
    propose_tiles = proposals.list,
    plan_tile = require "targets.nvidia-hopper.plan_tile",
    each_result = fragments.each_result,
    sampled_size = samples.type.size,
    slide_depth = sliding.depth,
})

---@param program Program
---@param wrapper string
---@param env? table
local function ptx(program, wrapper, env)
    program.needs.compute_capability, program.needs.newest_compute_capability = 90, 90
    return nvidia_ptx(program, wrapper, env, "targets/nvidia-hopper/ptx.cl")
end

---@param gemm Gemm
---@param operand StagedOperand
---@return StagedOperand
local function stored(gemm, operand)
    local tile = gemm.tile --[[@as GroupTile]]
    if gemm.slide and operand.name == "b" then
        return sliding.stored(gemm, operand)
    end
    return operand.deposits and tile.conversion.stored(gemm, operand) or operand
end

---@param gemm Gemm
---@param sums string
---@param flushes boolean they then join `acc`
local function pin(gemm, sums, flushes)
    local name = ptx(gemm.program, "pin", { suffix = "_" .. gemm.sum_type.c })
    return gemm:render("targets/nvidia-hopper/pin.cl", { pin = name, sums = sums, flushes = flushes })
end

function engine.declare(gemm)
    local tile = gemm.tile --[[@as GroupTile]]
    return text.join {
        ptx(gemm.program, "use_hopper") .. "();",
        staging.declare(stored(gemm, gemm.a)),
        staging.declare(stored(gemm, gemm.b)),
        gemm:render("targets/nvidia-hopper/declare.cl", { uniform = ptx(gemm.program, "uniform") }),
        -- Otherwise the compiler zeroes them again where the loop is skipped, and then waits for each product.
        tile.lags and pin(gemm, "acc", false),
    }
end

---@param gemm Gemm
---@param pending integer
local function wait_for_products(gemm, pending)
    return ptx(gemm.program, "wait_for_products", { suffix = "_" .. pending, pending = pending }) .. "();"
end

function engine.publish(gemm)
    return ptx(gemm.program, "show_tiles_to_tensor_cores") .. "();"
end

function engine.wait(gemm)
    local tile = gemm.tile --[[@as GroupTile]]
    local multiplies_copies = not gemm.b.deposits or not (gemm.a.deposits or tile.turns_a)
    return text.join {
        not gemm.a.deposits and staging.wait_for_copies(gemm),
        multiplies_copies and engine.publish(gemm),
        "barrier(CLK_LOCAL_MEM_FENCE);",
    }
end

function engine.commit(gemm)
    return gemm.tile.deposits and engine.publish(gemm) or staging.commit(gemm)
end

function engine.copy(gemm, operand, view)
    return gemm.slide and operand.name == "b" and sliding.copy(gemm, view) or staging.copy(gemm, operand, view)
end

function engine.deposit(gemm, operand, runs, pass)
    local tile = gemm.tile --[[@as GroupTile]]
    return tile.conversion.deposit(gemm, operand, runs, pass)
end

function engine.add_element_of_a(gemm, sum, m, k)
    local tile = gemm.tile --[[@as GroupTile]]
    return (tile.deposits and tile.conversion or staging).add_element_of_a(gemm, sum, m, k)
end

function engine.row_to_fetch(gemm, operand, row)
    if operand.stack > 1 then
        return sliding.row_of_square(row, gemm.kernel.names.pass)
    end
    local tile = gemm.tile --[[@as GroupTile]]
    local follows_squares = operand.name == "a" and tile.deals
    if follows_squares then
        return gemm.slide and row or squares.row_of_a(operand, row)
    end
    return fragments.row_to_fetch(gemm, operand, row)
end

---How wgmma is to read an operand: its swizzle, the distance between groups of eight rows, and between panels.
---@param operand StagedOperand
---@return integer
local function descriptor_bits(operand)
    local swizzle = ({ [8] = 1, [4] = 2, [2] = 3 })[operand.panel]
    return swizzle << 62 | 8 * operand.panel << 32 | operand.rows * operand.panel << 16
end

---@param gemm Gemm
local function begin_products(gemm)
    return ptx(gemm.program, "begin_products") .. "();"
end

-- Where A comes from registers, each slice begins its own products once it has filled them.
function engine.begin_products(gemm)
    local tile = gemm.tile --[[@as GroupTile]]
    return tile.turns_a and "" or begin_products(gemm)
end

function engine.commit_products(gemm)
    return ptx(gemm.program, "commit_products") .. "();"
end

---@param gemm Gemm
---@param position Expr
---@param a_plane? integer
---@param b_plane? integer
---@param continues? boolean the step has had a product already
---@return string
local function multiply_slice(gemm, position, a_plane, b_plane, continues)
    local program, tile = gemm.program, gemm.tile --[[@as GroupTile]]
    local a, b = stored(gemm, gemm.a), stored(gemm, gemm.b)
    local slice = staging.SLICE_BYTES // a.type.size
    local a_name, b_name = staging.product_types(a.type, b.type)
    local function operand_at(operand, layer, outer, k)
        if gemm.slide and operand.name == "b" then
            layer, k = position, index.of(0)
        end
        local row, column = operand:rows_first(outer, k)
        local run, step = column // staging.run_length(operand.type), gemm.kernel.names.step
        local stage = operand.is_held and index.of(0) or step % operand.stages
        local panel = (stage * (operand.layers or 1) + layer) * (operand.runs // operand.panel) + run // operand.panel
        return ("%s_tiles, %s"):format(operand.name, (panel * operand.rows + row) * operand.panel + run % operand.panel)
    end
    return gemm:render("targets/nvidia-hopper/multiply.cl", {
        a = a,
        b = b,
        slice_length = slice,
        operand_at = operand_at,
        turn_a = fragments.turn_a,
        to_tf32 = tile.deals and staging.to_tf32(gemm) or false,
        begin_products = begin_products(gemm),
        first = position * slice,
        planes = { a = a_plane or 0, b = b_plane or 0 },
        adds = (continues or not tile.is_precise) and "true" or position.value and "false" or "slice > 0",
        product = ptx(program, "wgmma", {
            suffix = ("_%s_%s"):format(a_name, b_name),
            operand_types = a_name .. "." .. b_name,
            a = a,
            b = b,
            has_fragments = tile.turns_a or false,
            n = tile.warp_n,
            k = slice,
            descriptor_bits = descriptor_bits,
        }),
    })
end

engine.multiply_slice = multiply_slice

function engine.multiply(gemm)
    local kernel, tile = gemm.kernel, gemm.tile --[[@as GroupTile]]
    local slices, last = tile.k * stored(gemm, gemm.b).type.size // staging.SLICE_BYTES, (tile.planes or 1) - 1
    local lines = {
        engine.begin_products(gemm),
        last > 0 and "// Products of planes, smallest first. Those left out are below the precision of f32.",
    }
    for order = last, 0, -1 do
        for plane = 0, order do
            table.insert(lines, {
                kernel:unrolled("slice", slices, tile.turns_a),
                multiply_slice(gemm, kernel.names.slice, plane, order - plane, order < last or plane > 0),
                kernel:close(),
            })
        end
    end
    return text.join { lines, engine.commit_products(gemm) }
end

---@param gemm Gemm
---@param sums string
---@param flushes boolean
local function settle(gemm, sums, flushes)
    return text.join { wait_for_products(gemm, 0), pin(gemm, sums, flushes) }
end

function engine.end_turn(gemm)
    local tile = gemm.tile --[[@as GroupTile]]
    return tile.is_precise and settle(gemm, "step_sums", true) or wait_for_products(gemm, tile.lags and 1 or 0)
end

function engine.finish(gemm)
    local tile = gemm.tile --[[@as GroupTile]]
    return text.join {
        tile.slices and staging.wait_for_copies(gemm, 0), -- the zeros past the last step
        not tile.is_precise and settle(gemm, "acc", false),
    }
end

return engine
