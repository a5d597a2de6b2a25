-- Runs a kernel for an NVIDIA target with no GPU: its PTX wrappers give way to OpenCL C on 32-lane sub-groups.
-- Everything else stays as it is, on the same lines.
local types = require "lib.types"

---@param name string
---@param wrapper string its source
---@return string
local function stand_in(name, wrapper)
    if name == "ptx_atomic_add" then
        return host.render("lib/pack/atomic_add.cl", { name = name })
    end
    return host.render("targets/nvidia/emulation.cl", { name = name, wrapper = wrapper, host = host, types = types })
end

---@param source string
---@return string
return function(source)
    local stand_ins = {}
    local body = source:gsub("(static inline %w+ (ptx_[%w_]+)%b() %b{})", function(wrapper, name)
        table.insert(stand_ins, stand_in(name, wrapper))
        return (wrapper:gsub("[^\n]", ""))
    end)
    if #stand_ins == 0 then
        return source
    elseif source:find "mma" then
        body = body:gsub("\nkernel void", "\n__attribute__((intel_reqd_sub_group_size(32))) kernel void")
        body = body:gsub("#pragma unroll[^\n]*", "") -- unrolled stand-ins take minutes to compile
    end
    return table.concat(stand_ins, "\n") .. "\n#line 1\n" .. body
end
