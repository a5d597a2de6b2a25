# shellcheck source=tests/cases/helpers.bash
. "$ROOT/tests/cases/helpers.bash"

generate_layouts() {
    run 0 kernmint gen --json -o kernels "$ROOT/tests/cases/layouts.lua"
    expect_not_in "$OUT" '"skip"'
}

test_on_nvidia() {
    need_device intel
    generate_layouts
    run 0 kernmint verify -j "$(nproc)" --emulate kernels/*.nvidia.json
    expect_out " 0 failed, 0 skipped"
}

# A CPU forgives accesses past a local array or out of line, and a GPU does not.
test_on_portable_under_oclgrind() {
    need_tool oclgrind
    generate_layouts
    run 0 oclgrind --data-races --build-options -cl-opt-disable \
        "$BUILD/kernmint" verify -j "$(nproc)" kernels/*.portable.json
    expect_out " 0 failed, 0 skipped"
}

test_each_case_takes_its_path() {
    generate_layouts
    cd kernels || exit
    expect_in reads_step_back.nvidia.cl "lead" "ptx_read_ahead_4"
    expect_in writes_step_back.nvidia.cl "Each stretch steps back"
    expect_in bytes_in_large_tiles.nvidia.cl "reqd_work_group_size(512" "src_end"
    expect_in bytes_in_large_tiles.portable.cl "reqd_work_group_size(256"
    expect_in small_tiles.nvidia.cl "reqd_work_group_size(128" "TILE_HW = 32"
    expect_in many_threads.nvidia.cl "reqd_work_group_size(512" "TILE_HW = 256"
    expect_in runs_pass_skewed_rows.nvidia.cl "element >= in_row" "column % 8 ? src_skewed"
    expect_in tiles_cut_blocks.nvidia.cl "in_block_n"
    expect_in two_alignments.nvidia.cl src0_tile src1_tile
    expect_in alike_in_place.nvidia.cl src0_runs
    expect_in constant_along_rows.nvidia.cl "join_float16"
    expect_in within_long_rows.nvidia.cl "read_shifted_ushort8"
    expect_in within_long_rows_of_bytes.nvidia.cl "read_shifted_uchar16"
    expect_in rows_of_blocks.nvidia.cl in_row
    expect_not_in runs_of_one_block.nvidia.cl in_row
    expect_in rows_of_pixels.nvidia.cl in_row
    expect_in periods.nvidia.cl in_period
    expect_in periods_of_blocks.nvidia.cl in_period is_inside
}

test_more_threads_than_the_target_has_are_refused() {
    echo 'kernel "k" { op = "reorder", shape = "64x64", src = "f32:ab", dst = "f32:ba", params = { threads = 512 } }' >k.lua
    run 3 kernmint gen -o kernel k.lua
    expect_err "no work-groups of so many threads"
}

test_narrow_runs_are_stored_as_words_that_the_compiler_keeps() {
    generate_layouts
    expect_in kernels/reads_step_back.nvidia.cl "ptx_keep_word(as_uint(x.s0123))"
}

test_a_row_past_32_bits_keeps_its_length() {
    run 0 kernmint gen -o kernel --target nvidia --binary 2x2147483751:2x1
    expect_in kernel/*.cl "const long in_row" "float4 b, long count)"
}

test_padding_that_an_operand_lacks_is_no_uninitialised_value() {
    need_tool oclgrind
    run 0 oclgrind --uninitialized --build-options -cl-opt-disable "$BUILD/kernmint" verify --target portable \
        --binary --sdt=bf16:f32 --ddt=f32 --stag=abx:ABx4a4b --dtag=ABx4a4b 4x3x4x5:4x3x4x1
}
