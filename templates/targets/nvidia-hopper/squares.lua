-- B in tf32 that is not consecutive along k, which wgmma cannot transpose. A thread's runs from four passes make a
-- square, which it turns over in registers. The square's rows go eight apart, so that neighbouring threads write to
-- different banks.
local staging = require "targets.nvidia.staging"
local text = require "lib.text"
local types = require "lib.types"

---@class Squares: Conversion
local squares = { type = types.f32 }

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

function squares.deposit(gemm, operand, runs, pass)
    local names = gemm.kernel.names
    local column = text.times(4, function(i)
        return ("square[%s]"):format(pass % 4 + 4 * i)
    end)
    local row = names.run // 8 * 32 + pass % 4 * 8 + names.run % 8
    local place = { step = names.arrived, row = row, run = names.thread // operand.panel }
    local to = staging.address(gemm, squares.stored(gemm, operand), place)
    local rounded = ("%s(as_uint4((float4)(%s)))"):format(staging.to_tf32(gemm), text.join(column, ", "))
    return text.join {
        ("const float *square = (const float *)&%s[%s];"):format(runs, pass // 4 * 4),
        ("*%s = %s;"):format(text.operand(to), rounded),
    }
end

return squares
