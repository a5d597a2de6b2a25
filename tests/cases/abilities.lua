-- What random drawing would leave to chance. `targets` says where each case tells most.
local LANES, ALL = { "cpu", "intel" }, { "cpu", "intel", "portable" }

-- One function in each kernel, since a chain would hide most values from its later links.
local ELTWISE = "abs clip:-2:3 elu:0.5 exp gelu_erf gelu_tanh hardsigmoid:0.25:0.5 hardswish:0.25:0.5 linear:2:0.5 log "
    .. "logistic mish pow:0.5:1.5 relu:0.25 round soft_relu:2 sqrt square swish:1.5 tanh"
for post_op in ELTWISE:gmatch "%S+" do
    kernel("eltwise_" .. post_op:match "[%l_]+") {
        op = "binary",
        alg = "add",
        shape = "3x1000:3x1000",
        src0 = "f32",
        src1 = "f32",
        dst = "f32",
        post_ops = { post_op },
        targets = { "cpu" },
    }
end

local links, chain = { "add:s8:per_oc", "relu:0.5", "sum:0.25", "prelu:per_oc", "max:bf16", "linear:0.5:-1" }, {}
for i = 1, 32 do
    chain[i] = links[i % #links + 1]
end
kernel "chain_of_32" {
    op = "binary",
    alg = "sub",
    shape = "2x19x5x3:1x19",
    src0 = "f32:nChw16c",
    src1 = "f16",
    dst = "f32",
    post_ops = chain,
    targets = ALL,
}

local function binary(name, alg, shape, src0, src1, dst)
    kernel(name) { op = "binary", alg = alg, shape = shape, src0 = src0, src1 = src1, dst = dst, targets = ALL }
end

local function reorder(name, shape, src, dst, settings)
    kernel(name) { op = "reorder", shape = shape, src = src, dst = dst, settings = settings, targets = ALL }
end

binary("empty_binary", "add", "3x0x5:1x1x5", "f32", "f32", "f32")
binary("f64_division", "div", "3x77:3x1", "f64", "f32", "f64")
binary("exact_s32_products", "mul", "5x99:5x99", "s32", "s32", "s32")
binary(
    "views",
    "sub",
    "4x6x35:4x6x35",
    { "s8", strides = { 300, 40, 1 }, offset = 7 },
    { "f16", strides = { 1, 0, 4 }, offset = 2 },
    { "bf16", strides = { 36, 160, 1 }, offset = 65 }
)
reorder("empty_reorder", "0x4", "f32", "s8:aB16b")
reorder("three_blocks_on_a_dimension", "5x37x3", "u8:aBc2b4b2b", "f16:ABc4b2a2b3b")

local function weights(name, shape, input, spec)
    spec.op, spec.shape, spec.src, spec.diff_dst = "conv_bwd_weights", shape, input, input
    spec.diff_weights, spec.diff_bias = spec.diff_weights or "f32", "f32"
    kernel(name)(spec)
end

local ATOMIC = { reduction = "atomic", splits = 5 }
weights("weights_of_no_images", "mb0ic16oc16ih4kh3", "f32", { targets = ALL })
weights("weights_f64", "mb2ic5oc7ih6kh3ph1", "f64", { diff_weights = "f64", targets = { "cpu" } })
weights("weights_atomic", "mb5ic17oc20ih6kh3ph1", "f32", { params = ATOMIC, targets = ALL })
weights("weights_atomic_bf16", "mb5ic16oc16ih6kh1", "bf16", { params = ATOMIC, diff_weights = "bf16", targets = LANES })
weights("weights_native_atomic", "mb5ic17oc20ih6kh3ph1", "f32", {
    params = ATOMIC,
    settings = { float_atomics = true },
    targets = { "intel" },
})
weights("weights_view", "mb2ic18oc18iw9kw1", { "f16", strides = { 200, 1, 21 }, offset = 5 }, { targets = ALL })
-- The launch that adds up the splits also transposes them.
weights("weights_transposed_parts", "mb4ic32oc32ih8kh1", "f32", {
    diff_weights = "f32:oihw",
    params = { splits = 4 },
    targets = ALL,
})

local function data(name, shape, input, spec)
    spec.op, spec.shape, spec.diff_dst, spec.diff_src = "conv_bwd_data", shape, input, spec.diff_src or input
    spec.weights = input:match "^[su]8" and "s8" or input:match "%w+"
    kernel(name)(spec)
end

data("data_of_no_images", "mb0ic16oc16ih4kh3", "u8", { targets = ALL })
data("data_that_no_tap_reaches", "mb2ic32oc8iw1ow3kw1sw3pw1", "u8", { targets = ALL })
data("data_f64", "mb2ic5oc7ih6kh3ph1", "f64", { targets = { "cpu" } })
-- One narrow value in each lane, chosen by a scalar `?:`, which makes it an int.
data("data_depthwise_padding", "g17mb1ic17oc17iw8kw1", "s8", { variant = "depthwise", targets = { "intel" } })
-- The sums pass 2^24, past which f32 would round them.
data("data_exact_s32", "mb1ic16oc20000iw2kw1", "u8", { diff_src = "s32", targets = ALL })

-- One whole MMAD and a tail, with tails in the result's channels and width too.
for name, case in pairs { s8 = { 44, 4 }, u8 = { 39, 8 }, f16 = { 22, 8 }, bf16 = { 27, 4 }, f32 = { 11, 8 } } do
    data("mmad_tail_" .. name, ("mb2ic37oc%diw13kw3pw1"):format(case[1]), name .. ":axb", {
        variant = "nhwc",
        params = { width_block = case[2] },
        targets = LANES,
    })
end

for _, width in ipairs { 4, 8 } do
    for _, block_io in ipairs { false, true } do
        data(("staged_%d%s"):format(width, block_io and "_block_io" or ""), "mb2ic120oc40ih11kh3sh2ph1", "u8:aBx32b", {
            variant = "blocked",
            params = { staging = "local", width_block = width },
            settings = { local_block_io = block_io },
            targets = { "intel" },
        })
    end
end

-- Nothing but narrow block writes shows that these have sub-groups, which Intel's CPU runtime would miss.
kernel "lone_sub_group" {
    op = "binary",
    alg = "add",
    shape = "1x16:1x16",
    src0 = "u8",
    src1 = "u8",
    dst = "u8",
    targets = { "intel" },
}
kernel "narrow_depthwise" {
    op = "conv_bwd_data",
    shape = "g32mb2ic32oc32iw16kw1sw2",
    diff_dst = "bf16",
    weights = "bf16",
    diff_src = "bf16",
    targets = { "intel" },
}

-- Zero points leave integers exact; f32 would round these results.
kernel "exact_reorder" {
    op = "reorder",
    shape = "5x333",
    src = "s32",
    dst = "s32:ba",
    zero_points = { "src", "dst" },
    targets = { "cpu" },
}
kernel "exact_deconv" {
    op = "deconv",
    shape = "mb1ic700oc16iw5kw3",
    src = "u8",
    weights = "s8",
    dst = "s32",
    zero_points = { "dst" },
    targets = { "cpu" },
}

-- The team's members have unequal shares of the nine taps.
kernel "uneven_team" {
    op = "conv_bwd_weights",
    shape = "g16mb2ic16oc16ih4kh3ph1",
    src = "f32",
    diff_dst = "f32",
    diff_weights = "f32",
    diff_bias = "f32",
    params = { channels = 1 },
    targets = { "portable" },
}

-- Fewer outputs than taps: the loops count outputs, with and without dilation.
for _, variant in ipairs { "generic", "nhwc" } do
    kernel("long_taps_" .. variant) {
        op = "conv_bwd_data",
        variant = variant,
        shape = "mb1ic16oc8id9kd8ih16kh7dh1sh2iw9kw9",
        diff_dst = "u8",
        weights = "s8",
        diff_src = "s32",
        targets = { "cpu" },
    }
end

-- Paths that only large tensors take, made to apply by a small cache.
local SMALL_CACHE = { cache_bytes = 64 }
reorder("streamed_squares", "2x48x4x8", "f32:nchw", "f32:nhwc", SMALL_CACHE)
reorder("streamed_bytes", "3x1001", "f32", "u8", SMALL_CACHE)
weights("prefetched", "mb2ic40ih5oc24kh1", "f32", { settings = SMALL_CACHE, targets = { "cpu" } })

-- A CPU's items take ragged rows whole. The last run steps back, except where the output is read.
binary("ragged_rows", "sub", "70x37:70x1", "f32", "bf16", "s8")
kernel "ragged_rows_in_place" {
    op = "binary",
    alg = "add",
    shape = "70x37:70x1",
    src0 = "f32",
    src1 = "f32",
    inplace = true,
    targets = { "cpu" },
}
reorder("ragged_squares", "37x53", "f32:ab", "bf16:ba")
reorder("into_three_channels", "2x3x5x7", "f32:nchw", "f32:nhwc")

-- Lane variants on bundles of groups, on planes, on pixels a power of two apart, and with taps that slide.
weights("bundled_weights", "g6mb2ic18ih5oc24kh3ph1", "f32:nhwc", { targets = LANES })
weights("colliding_pixels", "mb1ic256ih3oc16kh3ph1", "f32:nhwc", { targets = { "cpu" } })
weights("sliding_taps", "mb2ic6ih9iw39oc20kh2kw7sw2pw3", "bf16", { targets = LANES })
weights("depthwise_blocked_batch", "g20mb24ic20ih5oc20kh3ph1", "f32:NChw16n16c", { targets = ALL })
for _, types in ipairs { { "f32", "f32" }, { "u8", "s8" } } do
    kernel("bundled_planes_" .. types[1]) {
        op = "conv_bwd_data",
        shape = "g8mb2ic32ih7oc32kh3sh2ph1",
        diff_dst = types[1] .. ":nchw",
        weights = types[2],
        diff_src = "f32:nchw",
        targets = LANES,
    }
end
-- Inputs with Inf make a bundle sum again, and that path has the padding to write too.
kernel "bundle_with_padding" {
    op = "conv_bwd_data",
    shape = "g4mb2ic12oc12iw5kw3pw1",
    diff_dst = "f32",
    weights = "f32",
    diff_src = "f32:nCw32c",
    targets = ALL,
}
