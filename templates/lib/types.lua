-- Data types, and conversions between them at any vector width.
local types = {}

---@class DataType
---@field name string
---@field c string the C type that stores it
---@field size integer in bytes
---@field is_float? boolean
---@field largest? integer magnitude, of an integer type

---@type table<string, DataType>
local ALL = {
    f64 = { name = "f64", c = "double", size = 8, is_float = true },
    f32 = { name = "f32", c = "float", size = 4, is_float = true },
    f16 = { name = "f16", c = "ushort", size = 2, is_float = true },
    bf16 = { name = "bf16", c = "ushort", size = 2, is_float = true },
    s64 = { name = "s64", c = "long", size = 8, largest = math.maxinteger },
    s32 = { name = "s32", c = "int", size = 4, largest = 1 << 31 },
    s8 = { name = "s8", c = "char", size = 1, largest = 128 },
    u8 = { name = "u8", c = "uchar", size = 1, largest = 255 },
    word = { name = "word", c = "uint", size = 4 }, -- four bytes of narrower elements
}
types.f64, types.f32, types.f16, types.bf16 = ALL.f64, ALL.f32, ALL.f16, ALL.bf16
types.s64, types.s32, types.s8, types.u8, types.word = ALL.s64, ALL.s32, ALL.s8, ALL.u8, ALL.word

---@param name string
---@return DataType
function types.named(name)
    return ALL[name]
end

---The types in which two inputs are multiplied: floats that differ meet in f32.
---@param a string
---@param b string
---@return DataType a_type
---@return DataType b_type
function types.common(a, b)
    if ALL[a].is_float and a ~= b then
        return ALL.f32, ALL.f32
    end
    return ALL[a], ALL[b]
end

---@param name string a C type or a built-in function
---@param width integer
---@return string
function types.vector(name, width)
    return width == 1 and name or name .. width
end

---@param data_type DataType
local function is_16_bit_float(data_type)
    return data_type == ALL.f16 or data_type == ALL.bf16
end

---@param from DataType
---@param to DataType
---@param width integer
---@return string
function types.converter_name(from, to, width)
    return ("%s_to_%s%s"):format(from.name, to.name, width > 1 and "x" .. width or "")
end

---@param program Program
---@param value string
---@param from DataType
---@param to DataType
---@param width integer
local function call_converter(program, value, from, to, width)
    local name = types.converter_name(from, to, width)
    local env = { from = from.name, to = to.name, from_c = from.c, to_c = to.c, n = width > 1 and width or "" }
    env.adds_to_quiet = program.target.adds_to_quiet or false
    return ("%s(%s)"):format(program:helper(name, "lib/convert.cl", env), value)
end

---@param program Program
---@param from DataType
local function may_saturate_nan(program, from)
    return from == ALL.f64 or program.target.may_saturate_nan
end

---An expression for `value` in another type: rounded to nearest even, saturated, with NaN as the integer 0.
---@param program Program
---@param value string
---@param from DataType
---@param to DataType
---@param width integer
---@return string
function types.convert(program, value, from, to, width)
    local native = from ~= to and program.target.convert and program.target.convert(program, from, to, width)
    if from == to or native then
        return native and ("%s(%s)"):format(native, value) or value
    elseif is_16_bit_float(from) and to == ALL.f32 then
        return call_converter(program, value, from, to, width)
    elseif is_16_bit_float(from) or is_16_bit_float(to) and from ~= ALL.f32 then
        value = from == ALL.f64 and call_converter(program, value, from, ALL.f32, width)
            or types.convert(program, value, from, ALL.f32, width)
        return types.convert(program, value, ALL.f32, to, width)
    elseif is_16_bit_float(to) or (from.is_float and not to.is_float and may_saturate_nan(program, from)) then
        return call_converter(program, value, from, to, width)
    end
    local mode = ""
    if not to.is_float and (from.is_float or from.size >= to.size) then
        mode = from.is_float and "_sat_rte" or "_sat"
    end
    return ("convert_%s%s(%s)"):format(types.vector(to.c, width), mode, value)
end

return types
