-- binary and reorder between layouts on GPU targets. One compute unit gives small tensors the tiles of large ones.
local TARGETS, SETTINGS = { "nvidia", "portable" }, { compute_units = 1 }

local function reorder(name, shape, src, dst, post_ops)
    local spec = { op = "reorder", shape = shape, src = src, dst = dst, post_ops = post_ops }
    spec.targets, spec.settings = TARGETS, SETTINGS
    kernel(name)(spec)
end

local function add(name, shape, src0, src1, dst, settings)
    local spec = { op = "binary", alg = "add", shape = shape, src0 = src0, src1 = src1, dst = dst }
    spec.inplace, spec.targets, spec.settings = not dst, TARGETS, settings or SETTINGS
    kernel(name)(spec)
end

reorder("reads_step_back", "2x32x25x25", "s8:nchw", "s8:nhwc")
reorder("writes_step_back", "1x64x30x34", "s8:nhwc", "s8:nchw", { "sum" })
reorder("both_step_back", "602x73", "bf16:ab", "u8:ba")
reorder("bytes_in_large_tiles", "601x259", "s8:ab", "u8:ba")
reorder("runs_pass_short_rows", "2x300x7x7", "s8:nhwc", "s8:nchw")
reorder("runs_pass_skewed_rows", "1x128x13x13", "u8:nhwc", "u8:nchw")
reorder("runs_pass_pixels", "3x3x51x53", "u8:nchw", "u8:nhwc")
reorder("only_the_output_is_padded", "1x67x21x21", "bf16:nhwc", "bf16:nChw32c")
reorder("tiles_cut_blocks", "20x32x9x9", "f32:nchw", "f32:NChw16n16c")
reorder("halo_beside_lone_blocks", "1x515x7x1", "bf16:ABx4b16a4b", "f16:nhwc")
reorder("halo_covers_the_row", "97x270", "f32:ba", "u8:ab")
reorder("views", "40x70", { "u8", strides = { 75, 1 }, offset = 3 }, { "bf16", strides = { 1, 43 }, offset = 1 })
reorder("doubles", "50x71", "f64:ab", "f64:ba")
add("two_alignments", "1x130x57:1x130x57", "s8:axb", "bf16:axb", "f16:abx")
add("blocks_and_bytes", "1x67x259:1x67x259", "s8:axb", "bf16:aBx4b", "f16:abx")
add("alike_in_place", "2x24x15x15:2x24x15x15", "u8:nchw", "u8:nhwc")
add("constant_along_rows", "9x20x7x7:1x20", "s8", "s8", "s8")
add("within_long_rows", "3x5x301:3x1x301", "bf16", "bf16", "bf16")
add("within_long_rows_of_bytes", "3x5x301:3x1x301", "u8", "u8", "u8")
add("rows_of_blocks", "3x10x5x5:3x1x5x5", "u8:aBx4b", "u8:abx", "u8:aBx4b")
add("rows_of_pixels", "5x3x7x7:5x3", "u8:nhwc", "f32", "u8:nhwc")
add("periods", "67x5x3x3:1x5", "u8:nhwc", "f32", "u8:nhwc", { parallel_items = 1, group_size = 16 })
add("runs_of_one_block", "3x19x3x3:1x19x1x1", "s8:aBx8b", "s8:abx", "s8:aBx8b")
add("periods_of_blocks", "61x6x3x3:1x6x3x3", "s8:aBx4b", "s8:aBx4b", nil, { parallel_items = 1, group_size = 16 })
reorder("padding_along_rows", "90x6x3x3", "u8:nchw", "u8:acdB4b")
for name, shape in pairs { wider_than_a_sector = "146x78", wider_than_a_sector_in_one_tile = "44x70" } do
    local spec = { op = "reorder", shape = shape, src = "f64:ab", dst = "f64:ba", params = { width = 8 } }
    spec.targets, spec.settings = TARGETS, SETTINGS
    kernel(name)(spec)
end
for name, params in pairs { small_tiles = { tile_bytes = 1024, threads = 128 }, many_threads = { threads = 512 } } do
    local spec = { op = "reorder", shape = "2x8x41x41", src = "f32:nchw", dst = "f32:nhwc", params = params }
    spec.targets, spec.settings = params.threads > 256 and { "nvidia" } or TARGETS, SETTINGS
    kernel(name)(spec)
end

local LAYOUTS = { "abx", "axb", "aBx4b", "aBx16b", "ABx16a16b", "ABx8b16a2b" }
local TYPES, SHAPES = { "u8", "bf16", "s8", "f32", "u8" }, { "3x37x7x7", "17x24x5x3", "1x58x13x13", "2x3x27x27" }
local count = 0
for _, from in ipairs(LAYOUTS) do
    for _, to in ipairs(LAYOUTS) do
        if from ~= to then
            count = count + 1
            local src, dst = TYPES[count % #TYPES + 1], TYPES[count // 2 % #TYPES + 1]
            reorder(("pair_%s_%s"):format(from, to), SHAPES[count % #SHAPES + 1], src .. ":" .. from, dst .. ":" .. to)
        end
    end
end
