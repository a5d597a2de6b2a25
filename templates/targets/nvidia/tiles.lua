-- The tile engine on mma.sync: 16-byte runs are copied asynchronously into local memory, and each warp loads and
-- multiplies its part of the tile in blocks of 16 x 16.
local fragments = require "targets.nvidia.fragments"
local planning = require "targets.nvidia.planning"
local ptx = require "targets.nvidia.ptx"
local staging = require "targets.nvidia.staging"
local text = require "lib.text"
local types = require "lib.types"

---@type Engine
local engine = text.with(staging, {
    smallest_side = 32,
    rates = planning.rates,
    propose_tiles = planning.propose_tiles,
    plan_tile = planning.plan_tile,
    row_to_fetch = fragments.row_to_fetch,
    each_result = fragments.each_result,
})

local BLOCK = planning.BLOCK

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

---@param gemm Gemm
---@return string name of the function that multiplies a warp's fragments
local function multiply_blocks(gemm)
    local tile = gemm.tile --[[@as WarpTile]]
    local a, b = staging.product_types(gemm.a_type, gemm.b_type)
    local mma = ptx(gemm.program, "mma", {
        suffix = ("_%s_%s"):format(a, b),
        a = a,
        b = b,
        k = staging.SLICE_BYTES // gemm.a_type.size,
        is_float = gemm.a_type.is_float or false,
    })
    local products = { mma = mma, T = gemm.sum_type.c, rows = tile.warp_m // BLOCK, columns = tile.warp_n // BLOCK }
    return gemm.program:helper("multiply_blocks", "targets/nvidia/products.cl", products)
end

---@param gemm Gemm
---@param counts { a: integer?, b: integer? }
---@return string
local function declare_fragments(gemm, counts)
    local arrays = {}
    for _, suffix in ipairs { "_blocks", gemm.a_type == types.f32 and staging.is_precise(gemm) and "_low" or nil } do
        for _, name in ipairs { "a", "b" } do
            arrays[#arrays + 1] = counts[name] and ("%s%s[%d]"):format(name, suffix, counts[name])
        end
    end
    return ("uint4 %s;"):format(text.join(arrays, ", "))
end

function engine.begin_products(gemm)
    local tile = gemm.tile --[[@as WarpTile]]
    return text.join {
        staging.is_precise(gemm) and gemm:render "targets/nvidia/step_sums.cl",
        gemm.slide and {
            "// A tap's fragments of B are those that the tap after it had at the place before.",
            declare_fragments(gemm, { b = (tile.slices + gemm.n_strands - 1) * tile.tap_blocks }),
        },
    }
end

function engine.multiply_slice(gemm)
    return gemm:render("targets/nvidia/multiply.cl", {
        address = staging.address,
        turn_a = fragments.turn_a,
        declare_fragments = declare_fragments,
        is_precise = staging.is_precise(gemm),
        multiply = multiply_blocks(gemm),
        to_tf32 = gemm.a_type == types.f32 and staging.to_tf32(gemm),
        load_matrices = function(operand)
            return ptx(gemm.program, "load_matrices", { suffix = operand.is_k_major and "" or "_transposed" })
        end,
    })
end

function engine.commit_products(gemm)
    local kernel, tile = gemm.kernel, gemm.tile
    return text.join(staging.is_precise(gemm) and {
        kernel:unrolled("i", tile.m * tile.n // tile.threads),
        ("((float *)acc)[%s] += ((float *)step_sums)[%s];"):format(kernel.names.i, kernel.names.i),
        kernel:close(),
    } or {})
end

function engine.multiply(gemm)
    local kernel = gemm.kernel
    return text.join {
        engine.begin_products(gemm),
        kernel:unrolled("slice", gemm.tile.k // (2 * gemm.run)),
        engine.multiply_slice(gemm, kernel.names.slice),
        kernel:close(),
        engine.commit_products(gemm),
    }
end

function engine.finish(gemm)
    local tile = gemm.tile --[[@as WarpTile]]
    return text.join {
        tile.lags and ("%s(acc, a_due, b_due);"):format(multiply_blocks(gemm)),
        tile.slices and staging.wait_for_copies(gemm, 0), -- the zeros past the last step
    }
end

return engine
