-- f32 at full accuracy: each value is cut into three planes of bf16, which hold it exactly.
local staging = require "targets.nvidia.staging"
local text = require "lib.text"
local types = require "lib.types"

---@class Planes: Conversion
local planes = { type = types.bf16, planes = 3 }

function planes.panel()
    return 16
end

-- A plane's runs hold twice the elements that were fetched together.
function planes.stored(_, operand)
    local runs, panel = operand.runs // 2, operand.panel // 2
    return text.with(operand, { runs = runs, panel = panel, layers = planes.planes, type = types.bf16 })
end

---@param gemm Gemm
---@param operand StagedOperand
---@param place Place
---@return string address of plane 0
---@return integer spacing of the planes, in runs
local function planes_at(gemm, operand, place)
    operand, place.layer = planes.stored(gemm, operand), 0
    return text.operand(staging.address(gemm, operand, place)), operand.rows * operand.runs
end

function planes.deposit(gemm, operand, runs, pass)
    local names = gemm.kernel.names
    local address, spacing = planes_at(gemm, operand, { step = names.arrived, row = names.row, run = names.run // 2 })
    local cut = gemm.program:helper("cut_into_planes", "targets/nvidia-hopper/planes.cl", { planes = planes.planes })
    return ("%s((local uint2 *)%s + %s, %d, %s[%s]);"):format(cut, address, names.run % 2, 2 * spacing, runs, pass)
end

function planes.add_element_of_a(gemm, sum, m, k)
    local row, along = gemm.a:rows_first(m, k)
    local address, spacing = planes_at(gemm, gemm.a, { step = gemm.kernel.names.step, row = row, run = along // 8 })
    local pieces = text.times(planes.planes, function(plane)
        return types.convert(gemm.program, ("pieces[%d]"):format(plane * 8 * spacing), types.bf16, types.f32, 1)
    end)
    local pointer = ("const local ushort *pieces = (const local ushort *)%s + %s;"):format(address, along % 8)
    return ("%s\n%s += %s;"):format(pointer, sum, text.join(pieces, " + "))
end

return planes
