-- CPU runtimes, with OpenCL C 1.2: one work-item is a whole sub-group, and its lanes are vector components.
local types = require "lib.types"

---Functions of f32 with no branch or table, in place of built-ins that runtimes compute piece by piece.
---@param program Program
---@param part string
---@param c_type string
---@return string name
local function define_math(program, part, c_type)
    local function define(other)
        return define_math(program, other, c_type)
    end
    return program:helper("quick_" .. part, "targets/cpu/math.cl", { part = part, T = c_type, define = define })
end

---@type Target
return {
    settings = {
        compute_units = 16,
        parallel_items = 64,
        group_size = 256,
        vector_bytes = 64,
        lanes = 16,
        registers = 32,
        cache_bytes = 1 << 20,
    },
    is_serial = true,
    may_saturate_nan = true,
    adds_to_quiet = true, -- with AVX-512, setting the bit can compile to a masked load that is very slow
    lanes = "targets.cpu.lanes",
    stream = function(address, value)
        return ("__builtin_nontemporal_store(%s, %s);"):format(value, address)
    end,
    convert = function(program, from, to, width)
        local n, widens = width > 1 and width or "", from == types.f16 and to == types.f32
        local name = types.converter_name(from, to, width)
        if from == types.f32 and to.size == 1 then
            return program:helper(name, "targets/cpu/round_to_bytes.cl", { to = to, n = n })
        elseif widens and width < 16 or from == types.f32 and to == types.f16 and width < 4 then
            return program:helper(name, "targets/cpu/f16.cl", { widens = widens, width = width })
        end
    end,
    math = define_math,
    unaligned = function(program, c_type, alignment)
        return program:helper("unaligned_" .. c_type, "targets/cpu/unaligned.cl", { T = c_type, alignment = alignment })
    end,
    multiply_add = function(program, c_type)
        return program:helper("multiply_add", "targets/cpu/multiply_add.cl", { T = c_type })
    end,
    attributes = function(kernel)
        -- Runtimes otherwise vectorise across work-items what is vector code already, and halve 512-bit vectors.
        return {
            kernel.widest > 1 and ("vec_type_hint(%s)"):format(types.vector("float", kernel.widest)) or nil,
            kernel.widest == 16 and "min_vector_width(512)" or nil,
        }
    end,
}
