-- B in tf32 that is not consecutive along k, which wgmma cannot transpose. A thread's runs from four passes make a
-- square, which it turns over in registers. The square's columns are dealt in pairs, eight rows apart, which makes them
-- one lane's sums. In every other 16 columns each pair is swapped, so that neighbouring threads write to other banks.
local staging = require "targets.nvidia.staging"
local text = require "lib.text"
local types = require "lib.types"

---@class Squares: Conversion
local squares = { type = types.f32, SIDE = 4 }

-- With this many, four passes cover the depth of a tile.
function squares.panel(k, threads)
    return 4 * threads // k
end

---That shuffles k, and A is fetched to match: a lane's fragments of a slice lie in rows 2t and 2t + 1 of eight.
---@param a StagedOperand
---@param row Expr
---@return Expr k
function squares.row_of_a(a, row)
    return row % 8 // 2 * (a.rows // 4) + row // 8 * 2 + row % 2
end

function squares.stored(_, operand)
    local runs = operand.rows // 4
    return text.with(operand, { rows = operand.extent, runs = runs, panel = math.min(runs, 8), is_k_major = true })
end

---Stores the column of a square that goes with a pass.
---@param gemm Gemm
---@param stored StagedOperand
---@param place { layer?: Expr, run: Expr } along k
---@param runs string
---@param pass Expr
---@return string
function squares.deal(gemm, stored, place, runs, pass)
    local run = gemm.kernel.names.run
    local column = text.times(4, function(i)
        return ("square[%s]"):format(pass % 4 + 4 * i)
    end)
    local own, further = gemm.kernel:split_constant(run // 4)
    local naming, first = gemm.kernel:let("dealt", own * 16 + run % 4 * 2 + (pass + own + further) % 2)
    local row = first + further * 16 + pass % 4 // 2 * 8
    local step = gemm.kernel.names.arrived
    local to = staging.address(gemm, stored, { step = step, layer = place.layer, row = row, run = place.run })
    local rounded = ("%s(as_uint4((float4)(%s)))"):format(staging.to_tf32(gemm), text.join(column, ", "))
    return text.join {
        naming,
        ("const float *square = (const float *)&%s[%s];"):format(runs, pass // 4 * 4),
        ("*%s = %s;"):format(text.operand(to), rounded),
    }
end

function squares.deposit(gemm, operand, runs, pass)
    local place = { run = gemm.kernel.names.thread // operand.panel }
    return squares.deal(gemm, squares.stored(gemm, operand), place, runs, pass)
end

return squares
