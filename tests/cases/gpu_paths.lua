-- Ways of fetching and storing that only GPU targets take, and only for certain layouts and alignments.
local NVIDIA, ALL = { "nvidia", "nvidia-hopper" }, { "nvidia", "nvidia-hopper", "portable" }
local HOPPER = { "nvidia-hopper" }

local function weights(name, shape, input, spec)
    spec.op, spec.shape, spec.src, spec.diff_dst = "conv_bwd_weights", shape, input, input
    spec.diff_weights, spec.diff_bias = input:match "%w+", "f32"
    kernel(name)(spec)
end

weights("pixels_folded_into_runs", "mb4ic3oc24ih20kh7sh2ph3", "bf16", { targets = NVIDIA })
weights("pieces_pass_pixels", "mb4ic3oc24ih20kh7sh2ph3", "bf16:nhwc", { targets = ALL })
weights("pieces_pass_pixels_of_floats", "mb4ic3oc24ih20kh7sh2ph3", "f32:nhwc", { targets = ALL })
weights("pieces_pass_lone_channels", "mb2ic1oc8iw24kw6sw4pw1", "f16", { targets = NVIDIA })
weights("lone_floats", "mb2ic1oc8ih9kh3ph1", "f32", { variant = "tile", targets = ALL })
local IN_PLACE = { packing = "none" }
weights("pieces_pass_sliding_pixels", "mb16ic3oc24ih4iw16kh3kw7sw2pw3", "bf16:nhwc", {
    params = IN_PLACE,
    variant = "sliding",
    targets = NVIDIA,
})
-- The pixels are as far apart as if they were dense, but it is images that lie between them.
weights("pixels_are_not_dense", "mb3ic3oc8iw16kw3sw2pw1", "bf16:bca", { params = IN_PLACE, targets = NVIDIA })
weights("pieces_that_slide", "mb16ic46oc10ih2iw8kh1kw3pw1", "bf16:nhwc", { params = IN_PLACE, targets = NVIDIA })
weights("odd_channels_in_place", "mb4ic7oc10ih5kh3ph1", "f32:nhwc", { targets = ALL })
weights("tf32_from_single_floats", "mb2ic3oc8ih5kh3ph1", "f32:nhwc", { fpmath = "tf32", targets = NVIDIA })
weights("planes_in_place", "mb2ic20oc24ih6kh1", "bf16:nchw", { targets = ALL })
weights("planes_with_a_stride", "mb2ic20oc24ih8kh1sh2", "bf16:nchw", { targets = NVIDIA })
weights("planes_with_taps", "mb2ic6oc10ih5kh3ph1", "f32:nchw", { params = { packing = "none" }, targets = NVIDIA })
weights("a_strand_for_each_row", "mb128ic512oc8ih3kh1sh2", "bf16", { targets = HOPPER })
weights("tf32_with_foresight", "mb4ic40oc130ih12kh1", "f32", {
    fpmath = "tf32",
    params = { tile_m = 256, tile_n = 128, splits = 1 },
    targets = HOPPER,
})
weights("widest_planes", "mb2ic200oc130ih6kh1", "f32", {
    params = { tile_m = 128, tile_n = 192, tile_k = 32, threads = 256 },
    targets = HOPPER,
})
weights("tallest_tile", "mb2ic72oc260ih7kh1", "bf16", { params = { tile_m = 256, tile_n = 128 }, targets = HOPPER })
weights("fewer_steps_than_stages", "mb2ic72oc72ih7kh1", "bf16", { params = { stages = 5 }, targets = HOPPER })
for name, input in pairs { sliding_bf16 = "bf16", sliding_tf32 = "f32" } do
    local fpmath = input == "f32" and "tf32" or nil
    weights(name, "mb15ic24oc72ih3iw10kh3kw3ph1pw1", input, { fpmath = fpmath, targets = NVIDIA })
    weights(name .. "_in_thirds", "mb16ic32oc8ih5kh3ph1", input, {
        fpmath = fpmath,
        params = { tile_m = 128, tile_n = 48, threads = 256 },
        targets = HOPPER,
    })
    weights(name .. "_first_layer", "mb3ic3oc24ih20kh7sh2ph3", input, {
        fpmath = fpmath,
        variant = "sliding",
        targets = NVIDIA,
    })
end
weights("sliding_f32", "mb15ic24oc72ih3iw10kh3kw3ph1pw1", "f32", { targets = { "nvidia" } })
weights("warps_share_each_tap", "mb16ic72oc40ih2iw8kh1kw5pw2", "bf16", {
    params = { tile_m = 64, tile_n = 64, threads = 256 },
    targets = { "nvidia" },
})
weights("products_lag_fragments", "mb4ic40oc24ih12kh1", "bf16", {
    params = { splits = 2, tile_k = 32 },
    targets = { "nvidia" },
})
weights("diff_dst_planes_in_place", "mb3ic24oc40ih8kh3ph1", "bf16:nchw", { targets = ALL })
weights("pairs_of_samples", "mb3ic40oc24ih12kh1sh2", "bf16:nchw", { targets = HOPPER })
weights("two_copies_in_a_launch", "mb8ic64oc96ih7kh1", "bf16:nchw", { targets = NVIDIA })
weights("depthwise_in_one_launch", "g40mb24ic40oc40ih7kh3ph1", "bf16", { targets = { "nvidia" } })
weights("depthwise_with_a_register_limit", "g24mb40ic24oc24ih28kh3ph1", "bf16", { targets = { "nvidia" } })
for _, input in ipairs { "bf16", "f32" } do
    weights("depthwise_spares_diff_dst_" .. input, "g24mb6ic24oc24ih20kh3sh2ph1", input, {
        settings = { compute_units = 1, cache_bytes = 131072 },
        targets = { "nvidia" },
    })
end
weights("ragged_depthwise_blocks", "g8mb2ic8oc8ih17iw6kh3kw3", "bf16", { targets = { "nvidia", "portable" } })

local function data(name, shape, input, spec)
    spec.op, spec.shape, spec.src, spec.dst = "deconv", shape, input, input
    spec.weights = spec.weights or input:match "^u8" and "s8" or input:match "%w+"
    kernel(name)(spec)
end

data("byte_planes", "mb3ic40oc24ih8kh1", "u8:nchw", { targets = ALL })
-- The post-op's operand differs from pixel to pixel, and the runs of 6 x 6 planes pass the ends of rows.
data("planes_past_row_ends", "mb3ic24oc20ih6kh1", "bf16:nchw", { post_ops = { "add:f32:12" }, targets = ALL })
data("runs_past_row_ends", "mb3ic24oc20ih4iw6kh3kw3ph1pw1", "u8:nchw", { post_ops = { "add:f32:12" }, targets = ALL })
data("planes_with_zeros_between", "mb3ic24oc20ih4oh8kh1sh2ph0", "u8:nchw", { post_ops = { "sum" }, targets = ALL })
data("gathered_images", "mb5ic40oc24ih7kh3ph1", "u8:nchw", { post_ops = { "sum", "add:f32:12" }, targets = NVIDIA })
data("gathered_rows", "mb3ic24oc20ih14kh1", "u8:nchw", { post_ops = { "sum" }, targets = NVIDIA })
data("gathered_zeros", "mb3ic24oc20ih14oh28kh1sh2ph0", "bf16:nchw", { post_ops = { "linear:2:1" }, targets = NVIDIA })
data("gathered_images_with_zeros", "g2mb3ic80oc72ih7oh14kh1sh2ph0", "u8:nchw", { targets = NVIDIA })
data("patches_into_planes", "mb2ic32oc3ih8oh16kh7sh2ph3", "u8:nchw", { targets = ALL })
data("rows_in_strands", "mb16ic128oc136ih3kh3ph1", "u8", { post_ops = { "sum" }, targets = NVIDIA })
data("dots_down_columns", "g8mb2ic8oc8ih9kh5ph2", "u8", { variant = "depthwise_dot", targets = { "nvidia" } })
for _, order in ipairs { "apart", "together" } do
    local shape = "g2mb3ic32oc48ih4iw3oh8ow9kh3kw4sh2sw3ph1pw1"
    data("phases_" .. order, shape, "u8", { params = { phases = order }, targets = ALL })
end
for input, other in pairs { f32 = "f16", f16 = "bf16", bf16 = "f32" } do
    data("bundles_of_" .. input .. "_by_" .. other, "g2mb2ic16oc12ih5kh3ph1", input, { weights = other, targets = ALL })
end
data("long_steps", "mb1ic256oc40ih5kh3ph1", "u8", { variant = "tile", targets = HOPPER })
data("window_for_narrow_rows", "mb1ic96oc160ih10kh3ph1", "u8", { targets = NVIDIA })
