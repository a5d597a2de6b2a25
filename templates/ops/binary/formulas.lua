-- The arithmetic of `binary` and `reorder` at one site.
local post_ops = require "lib.post_ops"
local text = require "lib.text"
local types = require "lib.types"

local formulas = {}

---@param pointwise Pointwise
---@return DataType
local function arithmetic_of(pointwise)
    if not pointwise.program:is_exact(pointwise.output) then
        return pointwise.program:float_type()
    end
    for _, operand in ipairs(pointwise.operands) do
        if operand.type == types.s32 then
            return types.s64
        end
    end
    return types.s32 -- which bytes cannot overflow
end

---@param pointwise Pointwise
---@return boolean whether both sources are integers with no scale
local function has_whole_numbers(pointwise)
    local inputs = pointwise.inputs
    return not (inputs.src0.type.is_float or inputs.src1.type.is_float or inputs.src0_scale or inputs.src1_scale)
end

---@param pointwise Pointwise
---@param site Site
---@param arithmetic DataType
---@return fun(name: string, form?: string): string|false read an input, within `form`; false if there is none
local function reader(pointwise, site, arithmetic)
    return function(name, form)
        local value = pointwise.inputs[name] and site.pack:read(site.at(pointwise.inputs[name]), arithmetic)
        return value and (form and form:format(text.operand(value)) or value) or false
    end
end

---@param pointwise Pointwise
---@param site Site
---@return Lines, string, DataType
function formulas.binary(pointwise, site)
    local arithmetic, alg = arithmetic_of(pointwise), pointwise.program.problem.alg
    local T, read = site.pack:c_type(arithmetic), reader(pointwise, site, arithmetic)
    local function source(variable, name)
        local scale = read(name .. "_scale", "%s * ")
        return scale and ("const %s %s = %s;"):format(T, variable, scale .. read(name, "%s"))
            or site.pack:load(variable, site.at(pointwise.inputs[name]), arithmetic)
    end
    local post_op_count = #pointwise.program.problem.post_ops
    local value = alg == "select" and "condition != 0 ? a : b" or post_ops.binary(site, alg, "a", "b", arithmetic)
    if (alg == "min" or alg == "max") and arithmetic.is_float and has_whole_numbers(pointwise) then
        value = ("f%s(a, b)"):format(alg) -- a third of the instructions, where no NaN has to be passed on
    end
    return {
        source("a", "src0"),
        source("b", "src1"),
        alg == "select" and source("condition", "src2"),
        ("%s%s value = %s;"):format(post_op_count == 0 and "const " or "", T, value),
        pointwise.chain:apply(site, arithmetic),
    },
        "value",
        arithmetic
end

---@param pointwise Pointwise
---@param site Site
---@return Lines, string, DataType
function formulas.reorder(pointwise, site)
    local program, source, pack = pointwise.program, pointwise.inputs.src, site.pack
    local sum = program.problem.post_ops[1]
    if #pointwise.operands == 1 and not sum then
        return pack:load("value", site.at(source)), "value", source.type
    end
    local arithmetic = arithmetic_of(pointwise)
    local read = reader(pointwise, site, arithmetic)
    local previous = sum and pointwise.chain:previous(site, sum, arithmetic)
    if sum and pointwise.inputs.dst_zero_point then
        previous = ("(%s - %s)"):format(previous, read("dst_zero_point", "%s"))
    end
    program.divides = pointwise.inputs.dst_scale ~= nil
    return {
        ("%s value = %s;"):format(pack:c_type(arithmetic), read "src"),
        read("src_zero_point", "value -= %s;"),
        read("src_scale", "value *= %s;"),
        sum and ("value += %s;"):format(post_ops.scaled(sum.scale, previous)) or false,
        read("dst_scale", "value /= %s;"),
        read("dst_zero_point", "value += %s;"),
    },
        "value",
        arithmetic
end

return formulas
