-- What tuning may choose.
local choices = require "front.choices"
local driver = require "lib.driver"
local spec = require "front.spec"
local values = require "front.values"

test("an elementwise kernel keeps the default's layouts", function()
    local problem = spec.resolve {
        op = "binary",
        alg = "add",
        shape = "4x8x4:4x8x4",
        src0 = "f32:axb",
        src1 = "f32:axb",
        dst = "f32",
    }
    local request = { name = "k", target = "portable" }
    expect_equal(values.contains(driver.variants(problem, request), "plain_to_4a4b"), true)
    expect_equal(values.contains(choices.variants(problem, request), "plain_to_4a4b"), false)
    expect_equal(values.contains(choices.variants(problem, request), "generic"), true)
end)

test("a convolution may take any variant that applies", function()
    local problem = spec.resolve {
        op = "conv_bwd_weights",
        shape = "mb16ic16ih7oc16kh3",
        src = "f32",
        diff_dst = "f32",
        diff_weights = "f32",
    }
    local request = { name = "k", target = "cpu" }
    expect_equal(choices.variants(problem, request), driver.variants(problem, request))
end)

test("choices that differ only in the header share an identity", function()
    local problem = spec.resolve {
        op = "conv_bwd_weights",
        shape = "mb2ic16ih7oc16kh3",
        src = "f32",
        diff_dst = "f32",
        diff_weights = "f32",
    }
    local function identity(written)
        return choices.identity(choices.generate(problem, { name = "k", target = "nvidia" }, choices.parse(written)))
    end
    expect_equal(identity "tile splits=1000", identity "tile splits=2000")
    expect_equal(identity "tile splits=1000" == identity "tile splits=1", false)
end)

test("parameters that only `tile` takes keep `sliding` from being the default", function()
    local problem = spec.resolve {
        op = "conv_bwd_weights",
        shape = "mb32ic512oc512ih28kh3ph1",
        src = "bf16",
        diff_dst = "bf16",
        diff_weights = "bf16",
    }
    local function generate(params)
        return driver.generate(problem, { name = "k", target = "nvidia-hopper", params = params })
    end
    expect_equal(generate({ tile_n = 32 }).variant, "sliding")
    expect_equal(generate({ tile_k = 32 }).params.tile_k, 32)
    expect_equal(generate({ tile_m = 128, tile_n = 128 }).variant, "tile")
end)
