-- NVIDIA GPUs from sm_80 on: OpenCL C with tensor cores and asynchronous copies through inline PTX.
local ptx = require "targets.nvidia.ptx"
local text = require "lib.text"
local types = require "lib.types"

---@type Target
return {
    settings = {
        compute_units = 132,
        parallel_items = 65536,
        group_size = 256,
        vector_bytes = 16,
        cache_bytes = 392 * 1024, -- a compute unit's share of L2
        local_bytes = 98304, -- what every sm_80 and later chip gives one work-group
    },
    most_threads = 1024,
    prefers_aligned = true,
    joins_launches = true,
    tiles = "targets.nvidia.tiles",
    convert = function(program, from, to, width)
        local name, env = ("%s_to_%sx%d"):format(from.name, to.name, width), { from = from, to = to, width = width }
        local narrows = (from.name == "s32" and to.size == 1) or (from.name == "f32" and to.size < 4)
        if narrows and (to.size == 1 or width > 1) then
            local wrapper = from.is_float and to.size == 1 and "round" or "pack"
            env.pack = ptx(program, wrapper, { suffix = "_" .. to.name, to = to.name })
            return program:helper(name, "targets/nvidia/narrow.cl", env)
        elseif from.size == 1 and to.size == 1 and width >= 4 then
            env.helper, env.text = "saturate", text
            return program:helper(name, "targets/nvidia/bytes.cl", env)
        elseif (from.size == 1 or from.name == "bf16") and to.name == "f32" and width * from.size >= 4 then
            env.permute = from.size == 1 and ptx(program, "permute")
            return program:helper(name, "targets/nvidia/widen.cl", env)
        end
    end,
    dot4 = function(program, a, b, width)
        local dot = ptx(program, "dot", { suffix = ("_%s_%s"):format(a.name, b.name), a = a.name, b = b.name })
        return program:helper("dot4", "targets/nvidia/bytes.cl", { helper = "dot4", dot = dot, n = width })
    end,
    transpose_bytes = function(program)
        local env = { helper = "transpose_bytes", permute = ptx(program, "permute") }
        return program:helper(env.helper, "targets/nvidia/bytes.cl", env)
    end,
    limit_registers = function(program, count)
        program.needs.compute_capability = program.needs.compute_capability or 80
        program.driver_option = "-cl-nv-maxrregcount=" .. count
    end,
    read_advised = function(program, advice, words)
        local env = { suffix = ("_%s_%d"):format(advice, 4 * words), words = words, T = types.vector("uint", words) }
        env.text, env.policy = text, advice == "once" and ptx(program, "evict_first")
        return ptx(program, "read", env)
    end,
    keep_word = function(program)
        return ptx(program, "keep_word")
    end,
    atomic_add = function(program)
        return ptx(program, "atomic_add")
    end,
}
