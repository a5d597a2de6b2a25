-- A B that slides. Each place is a layer of its own in local memory, one product deep. The taps of a place are then
-- the layers from its own on, and wgmma reads those as one wide tile.
local numbers = require "lib.numbers"
local squares = require "targets.nvidia-hopper.squares"
local staging = require "targets.nvidia.staging"
local text = require "lib.text"
local types = require "lib.types"

---@class Sliding: Conversion
local sliding = { type = types.f32 }

local LEAST_COLUMNS, MOST_COLUMNS = 16, 256
local SIDE = squares.SIDE

---@param product Arithmetic
---@return integer? depth none where the sums need registers for each step too
function sliding.depth(product)
    return not staging.is_precise(product) and staging.slide_depth(product) or nil
end

---@param gemm Gemm
---@param tile GroupTile
---@return boolean fits
function sliding.plan(gemm, tile)
    if tile.conversion then
        tile.conversion, tile.deposits_b, tile.stack, tile.deals = sliding, true, SIDE, true
    end
    local columns = tile.n // gemm.n_strands
    return columns % LEAST_COLUMNS == 0 and tile.warp_n <= MOST_COLUMNS and tile.warp_n % columns == 0
end

function sliding.stored(gemm, operand)
    local depth = gemm.slide.depth.value
    local layout = { rows = depth, layers = operand.rows // depth, panel = numbers.gcd(operand.runs, 8) }
    if operand.deposits then
        layout.rows, layout.runs, layout.panel, layout.is_k_major = operand.extent, depth // SIDE, depth // SIDE, true
    end
    return text.with(operand, layout)
end

---@param gemm Gemm
---@param view View
---@return string statements that copy to the kernel's `row` and `run` of B
function sliding.copy(gemm, view)
    local names, depth = gemm.kernel.names, gemm.slide.depth
    local place = { step = names.fetched, layer = names.row // depth, row = names.row % depth, run = names.run }
    return staging.copy(gemm, sliding.stored(gemm, gemm.b), view, place)
end

---A place has two squares, of its even and of its odd rows, as a lane's fragments of A have.
---@param square Expr
---@param pass Expr
---@return Expr k
function sliding.row_of_square(square, pass)
    return square // 2 * (2 * SIDE) + pass % SIDE * 2 + square % 2
end

function sliding.deposit(gemm, operand, runs, pass)
    local square = gemm.kernel.names.row
    return squares.deal(gemm, sliding.stored(gemm, operand), { layer = square // 2, run = square % 2 }, runs, pass)
end

return sliding
