-- The `cpu` target for AVX2: 16 registers of 8 lanes, and int8 products in pairs as inline assembly.
local cpu = require "targets.cpu"
local text = require "lib.text"

---@type Target
return text.with(cpu, {
    settings = text.with(cpu.settings, { lanes = 8, registers = 16 }),
    dot4_registers = 2,
    dot4 = function(program, a, b, width)
        if width < 4 or width > 8 then
            return nil
        end
        program.needs.cpu_features = { "avx2" }
        local instruction = program:helper("vpmaddwd", "targets/cpu/avx2.cl", { n = width, a = false })
        return program:helper("dot4", "targets/cpu/avx2.cl", { n = width, a = a.name, b = b.name, dot = instruction })
    end,
})
