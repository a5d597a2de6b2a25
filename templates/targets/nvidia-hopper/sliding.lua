-- A B that slides. Each place is a layer of its own in local memory, one product deep. The taps of a place are then
-- the layers from its own on, and wgmma reads those as one wide tile.
local numbers = require "lib.numbers"
local staging = require "targets.nvidia.staging"
local text = require "lib.text"
local types = require "lib.types"

---@class Sliding: Conversion
local sliding = { type = types.f32 }

local LEAST_COLUMNS, MOST_COLUMNS = 16, 256
local SIDE = 4 -- of a square of tf32, which a thread turns over in registers

---@param product Arithmetic
---@return integer? depth none where the sums need registers for each step too
function sliding.depth(product)
    return not staging.is_precise(product) and staging.SLICE_BYTES // product.a_type.size or nil
end

---@param gemm Gemm
---@param tile GroupTile
---@return boolean fits
function sliding.plan(gemm, tile)
    if tile.conversion then
        tile.conversion, tile.deposits_b, tile.stack, tile.column_run = sliding, true, SIDE, SIDE
    end
    local columns = tile.n // gemm.n_strands
    return columns % LEAST_COLUMNS == 0 and tile.warp_n <= MOST_COLUMNS and tile.warp_n % columns == 0
end

function sliding.stored(gemm, operand)
    local depth = gemm.slide.depth
    local layout = { rows = depth, layers = operand.rows // depth, panel = numbers.gcd(operand.runs, 8) }
    if operand.deposits then
        layout.rows, layout.runs, layout.panel, layout.is_k_major = operand.extent, depth // SIDE, depth // SIDE, true
    end
    return text.with(operand, layout)
end

---@param gemm Gemm
---@return string address to which the kernel's `row` and `run` of B are copied
function sliding.address(gemm)
    local names, depth = gemm.kernel.names, gemm.slide.depth
    local place = { step = names.fetched, layer = names.row // depth, row = names.row % depth, run = names.run }
    return staging.address(gemm, sliding.stored(gemm, gemm.b), place)
end

---A place has two squares, of its even and of its odd rows, as a lane's fragments of A have.
---@param square Expr
---@param pass Expr
---@return Expr k
function sliding.row_of_square(square, pass)
    return square // 2 * (2 * SIDE) + pass % SIDE * 2 + square % 2
end

-- A square's columns go in pairs, eight rows apart, which makes them one lane's sums. Every other four threads take a
-- pair's second column first, and so write to other banks.
function sliding.deposit(gemm, operand, runs, pass)
    local kernel = gemm.kernel
    local names = kernel.names
    local naming, swaps = kernel:let("swaps", names.thread // SIDE % 2)
    local function column(place)
        local values = text.times(SIDE, function(i)
            return ("square[%s]"):format(place + SIDE * i)
        end)
        return ("(float4)(%s)"):format(text.join(values, ", "))
    end
    local row = names.run // 4 * 16 + pass % 4 // 2 * 8 + names.run % 4 * 2 + (pass + swaps) % 2
    local place = { step = names.arrived, layer = names.row // 2, row = row, run = names.row % 2 }
    local to = staging.address(gemm, sliding.stored(gemm, operand), place)
    return text.join {
        naming,
        ("const float *square = (const float *)&%s[%s];"):format(runs, pass // 4 * 4),
        ("const float4 own = %s;"):format(column(pass % 4)),
        ("const float4 other = %s;"):format(column(pass % 4 // 2 * 2 + (pass + 1) % 2)),
        ("*%s = %s(as_uint4(%s ? other : own));"):format(text.operand(to), staging.to_tf32(gemm), swaps),
    }
end

return sliding
