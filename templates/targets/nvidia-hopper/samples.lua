-- A 16-bit B of which every other element counts. Pieces pass through registers, where the others are dropped.
local ptx = require "targets.nvidia.ptx"
local staging = require "targets.nvidia.staging"
local text = require "lib.text"
local types = require "lib.types"

---@class Samples: Conversion
local samples = { type = types.bf16 }

function samples.panel()
    return 8
end

function samples.stored(_, operand)
    return operand
end

function samples.deposit(gemm, operand, runs, pass)
    local names, words = gemm.kernel.names, gemm.b_piece // 2
    local run = staging.address(gemm, operand, { step = names.arrived, row = names.row, run = names.run })
    local picked = text.times(words, function(i)
        return ("%s(held.s%d, held.s%d, 0x5410)"):format(ptx(gemm.program, "permute"), 2 * i, 2 * i + 1)
    end)
    local piece = types.vector("uint", words)
    local to = ("((local %s *)%s)[%s]"):format(piece, text.operand(run), names.piece)
    return text.join {
        ("const uint%d held = %s[%s];"):format(2 * words, runs, pass),
        ("%s = (%s)(%s);"):format(to, piece, text.join(picked, ", ")),
    }
end

return samples
