-- For tests of `tune`. The default dawdles, so that any other choice is far faster; all but one of those are broken.
-- The fastest is wrong on extreme inputs alone.
local Pointwise = require "ops.binary.pointwise"

local OPENINGS = {
    dawdles = "for (volatile int i = 0; i < 200000; i++) {}",
    wrong = "if (get_global_id(0) == 5) return;",
    hangs = "for (volatile int forever = 1; forever;) {}",
    crashes = "dst[get_global_id(0) + 4096] = 0;",
    unbuildable = "no such statement;",
    careless = "if (isinf(src0[get_global_id(0) & 63])) return;",
    right = "for (volatile int i = 0; i < 5000; i++) {}",
}

return {
    priority = 99,
    params = { way = { "dawdles", "wrong", "hangs", "crashes", "unbuildable", "raises", "careless", "right" } },
    build = function(program)
        local opening = assert(OPENINGS[program:param("way", "dawdles")])
        Pointwise.bind(program, "abx"):launch("Each work-item computes one element.", 1)
        program.launches[1].body = program.launches[1].body:gsub("{", "{\n" .. opening, 1)
    end,
}
