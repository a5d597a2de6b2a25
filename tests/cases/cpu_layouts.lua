-- binary and reorder on a CPU, where rows or runs are shorter than a vector.
local function case(name, spec)
    spec.targets = { "cpu" }
    kernel(name)(spec)
end

local function reorder(name, shape, src, dst, post_ops)
    case(name, { op = "reorder", shape = shape, src = src, dst = dst, post_ops = post_ops })
end

local function add(name, shape, src0, src1, dst)
    case(name, { op = "binary", alg = "add", shape = shape, src0 = src0, src1 = src1, dst = dst, inplace = not dst })
end

-- Each count of strands has shuffles of its own, for narrow and for wide elements, and for both lengths of run.
for strands = 2, 15 do
    local width = strands % 3 == 0 and 13 or 37
    reorder(("woven_bytes_%d"):format(strands), ("2x%dx%d"):format(strands, 50 - width), "u8:abx", "u8:axb")
    reorder(("woven_floats_%d"):format(strands), ("2x%dx%d"):format(strands, width), "bf16:axb", "f32:abx")
    add(("woven_both_%d"):format(strands), ("2x%dx37:2x%dx37"):format(strands, strands), "f32:axb", "s8:abx", "f32:axb")
end
reorder("woven_into_padding", "2x7x5x5", "s8:nchw", "s8:nChw4c")
reorder("woven_out_of_padding", "2x13x5x5", "f16:nChw8c", "u8:nchw")
reorder("woven_sum", "2x3x5x7", "f32:nchw", "u8:nhwc", { "sum" })
reorder("woven_view", "2x3x21", "u8:abx", { "u8", strides = { 70, 1, 3 }, offset = 5 })
add("woven_per_channel", "5x3x7x7:1x3", "u8:nhwc", "f32", "f16:nhwc")
add("woven_in_place", "2x7x5x5:2x1x5x5", "u8:nChw4c", "u8:nchw")
case("woven_past_the_caches", {
    op = "reorder",
    shape = "2x3x8x8",
    src = "f32:nchw",
    dst = "f32:nhwc",
    settings = { compute_units = 1, cache_bytes = 1024 },
})

reorder("gaps_between_rows", "2x3x21", "u8:abx", { "u8", strides = { 90, 1, 4 } })
add("blocks_alike", "4x8x7x7:4x8x7x7", "bf16:nChw4c", "f16:nChw4c", "bf16:nChw4c")
add("padding_in_a_run", "2x21x3x3:1x1x3x3", "s8:nChw32c", "s8:nchw", "s8:nChw32c")

for _, width in ipairs { 1, 2, 4, 8 } do
    local spec = { op = "binary", alg = "max", shape = "4099:4099", src0 = "f16", src1 = "f16", dst = "f16" }
    spec.params = { width = width }
    case("halves_" .. width, spec)
end
for _, to in ipairs { "s8", "u8" } do
    case("one_" .. to, { op = "reorder", shape = "4099", src = "f32", dst = to, params = { width = 1 } })
end
