-- Layers of ResNet-50, as a training or quantised-training pipeline would specialise them.

kernel "res2_3x3" {
    op = "conv_bwd_weights",
    shape = "mb32ic64ih56oc64kh3ph1",
    src = "f32:nChw16c",
    diff_dst = "f32:nChw16c",
    diff_weights = "f32",
    diff_bias = "f32",
    targets = { "intel", "cpu", "nvidia" },
}

kernel "res4_1x1" {
    op = "conv_bwd_weights",
    shape = "mb16ic1024ih14oc256kh1",
    src = "f32",
    diff_dst = "f32",
    diff_weights = "f32",
    targets = { "intel", "cpu", "nvidia-hopper", "portable" },
}

kernel "res5_3x3_bf16" {
    op = "conv_bwd_weights",
    shape = "mb8ic512ih7oc512kh3ph1",
    src = "bf16",
    diff_dst = "bf16",
    diff_weights = "bf16",
    targets = { "nvidia" },
}

kernel "stem" {
    op = "conv_bwd_weights",
    shape = "mb2ic3ih224oc64oh112kh7sh2ph3",
    src = "f32",
    diff_dst = "f32",
    diff_weights = "f32",
    targets = { "intel", "cpu" },
}

local int8_layers = {
    {
        "res3_3x3_data",
        "mb8ic128ih28oc128kh3ph1",
        { "intel", "cpu", "cpu-avx2", "cpu-vnni", "nvidia", "nvidia-hopper", "portable" },
    },
    { "res2_3x3_data", "mb8ic64ih56oc64kh3ph1", { "nvidia" } },
    { "stem_data", "mb1ic3ih224oc64oh112kh7sh2ph3", { "intel", "cpu", "nvidia" } },
}
for _, layer in ipairs(int8_layers) do
    kernel(layer[1]) {
        op = "conv_bwd_data",
        shape = layer[2],
        diff_dst = "u8",
        weights = "s8",
        diff_src = "u8",
        targets = layer[3],
    }
end

-- On Hopper, the three taps of a row share one fetch of their pixels.
kernel "res5_3x3_sliding" {
    op = "conv_bwd_weights",
    shape = "mb32ic512ih7oc512kh3ph1",
    src = "bf16",
    diff_dst = "bf16",
    diff_weights = "bf16",
    targets = { "nvidia-hopper" },
}
