# shellcheck source=tests/cases/helpers.bash
. "$ROOT/tests/cases/helpers.bash"

generate_paths() {
    run 0 kernmint gen --json -o kernels "$ROOT/tests/cases/gpu_paths.lua"
    expect_not_in "$OUT" '"skip"'
}

# verify_emulated TARGET
verify_emulated() {
    need_device intel
    generate_paths
    run 0 kernmint verify -j "$(nproc)" --emulate kernels/*."$1".json
    expect_out " 0 failed, 0 skipped"
}

test_on_nvidia() { verify_emulated nvidia; }

test_on_hopper() { verify_emulated nvidia-hopper; }

test_on_portable() {
    generate_paths
    verify_all portable kernels
}

# A masked copy still names an address, and that is aligned too.
test_rows_past_a_lone_pixel_keep_its_address() {
    run 0 kernmint gen -o kernel --target nvidia --conv --dir=BWD_D --stag=abx --dtag=abx mb1ic40oc72iw1kw1
    expect_in kernel/*.cl " diff_dst + k,"
}

test_a_tile_that_fills_no_panel_of_planes_is_refused() {
    echo 'kernel "k" { op = "conv_bwd_weights", shape = "ic96oc64ih8kh1", src = "f32", diff_dst = "f32",
        diff_weights = "f32", params = { tile_n = 96 } }' >spec.lua
    run 3 kernmint gen -o kernel --target nvidia-hopper spec.lua
    expect_in "$ERR" "fill no panel"
}

# Tiles of 48 columns would spill registers.
test_pieces_slide_in_tiles_of_a_power_of_two() {
    echo 'for name, src in pairs { runs = "bf16", pieces = "bf16:nhwc" } do
        kernel(name) { op = "conv_bwd_weights", shape = "mb128ic58oc64ih28kh3ph1", src = src, diff_dst = "bf16",
            diff_weights = "bf16", params = { packing = "none" } }
    end' >spec.lua
    run 0 kernmint gen -o kernels --target nvidia-hopper spec.lua
    expect_in kernels/runs.*.json '"tile_n": 48'
    expect_in kernels/pieces.*.json '"tile_n": 32'
}

# expect_default TEXT DIRECTION SHAPE: of a bf16 convolution in nhwc
expect_default() {
    rm -rf kernel
    run 0 kernmint gen -o kernel --target nvidia-hopper --conv --dir="$2" --dt=bf16 --stag=nhwc --dtag=nhwc "$3"
    expect_in kernel/*.json "$1"
}

test_pieces_are_copied_first_only_for_many_taps() {
    expect_default '"packing": "scratch"' BWD_W mb24ic218oc48ih17kh5ph2
    expect_default '"packing": "none"' BWD_W mb24ic218oc48ih17kh1
    expect_default '"packing": "scratch"' BWD_D mb32ic288oc506ih17kh5ph2
    expect_default '"packing": "none"' BWD_D mb32ic288oc506ih17kh1
}

test_phases_go_apart_where_several_waves_fit_in_the_cache() {
    expect_default '"phases": "together"' BWD_D mb1ic256oc256ih28kh3sh2ph1
    expect_default '"phases": "apart"' BWD_D mb64ic256oc256ih28kh3sh2ph1
    expect_default '"phases": "together"' BWD_D mb256ic256oc256ih28kh3sh2ph1
}

# expect_cached OPERANDS ARGUMENTS...: which of a and b are copied by way of L1
expect_cached() {
    rm -rf kernel
    run 0 kernmint gen -o kernel --target nvidia --variant tile --conv "${@:2}"
    expect_equal "$(tr -d ' \n' <kernel/*.cl | grep -oE '_cached\(&[ab]' | cut -d '&' -f 2 | sort -u | xargs)" "$1"
}

test_rows_that_part_sectors_go_by_way_of_l1() {
    local bytes=(--dir=BWD_D --dt=u8:s8:u8) halves=(--dir=BWD_W --dt=bf16)
    expect_cached 'a b' "${bytes[@]}" mb8ic64oc48ih20kh3ph1
    expect_cached 'a b' "${bytes[@]}" g2mb8ic128oc160ih20kh3ph1
    expect_cached '' "${bytes[@]}" mb8ic64oc53ih20kh3ph1 # padded to 64
    expect_cached b "${bytes[@]}" mb8ic64oc96ih20kh1     # all work-groups read the same few lines
    expect_cached '' "${halves[@]}" mb8ic128oc128ih20kh1
    expect_cached a "${halves[@]}" mb8ic128oc120ih20kh1
    expect_cached b "${halves[@]}" mb8ic120oc120ih20kh1
}

test_the_last_products_are_waited_for() {
    generate_paths
    expect_in kernels/fewer_steps_than_stages.nvidia-hopper.cl "ptx_wait_for_products_1();" "ptx_wait_for_products_0();"
}

test_copies_that_wgmma_reads_are_shown_to_it() {
    generate_paths
    grep -A1 "^ *ptx_wait_until_pending_1" kernels/pairs_of_samples.nvidia-hopper.cl >after_wait
    expect_in after_wait "ptx_show_tiles_to_tensor_cores"
}

test_each_case_takes_its_path() {
    generate_paths
    cd kernels || exit
    expect_in pixels_folded_into_runs.nvidia.cl "slot"
    expect_in pieces_pass_pixels.nvidia.cl "slot" "ptx_copy_async_4"
    expect_not_in pieces_pass_pixels.nvidia.json "packed_src"
    expect_in pieces_pass_lone_channels.nvidia.cl "slot" "ptx_copy_async_8"
    expect_in pieces_pass_pixels_of_floats.nvidia.cl "slot" "ptx_copy_async_8"
    expect_not_in pieces_pass_lone_channels.nvidia.json "packed_src" "4b"
    expect_not_in lone_floats.nvidia.json "packed_src" "4b"
    expect_in pieces_pass_sliding_pixels.nvidia-hopper.cl "SLIDING_TAPS" "n / IC"
    expect_in pixels_are_not_dense.nvidia.json "packed_src"
    expect_in pieces_that_slide.nvidia-hopper.json '"sliding"'
    expect_in bundles_of_f32_by_f16.nvidia.cl "GROUPS_PER_BUNDLE" "float *restrict packed_weights"
    expect_in phases_apart.nvidia.cl "rank_by_taps_h = group / (SW * G"
    expect_in phases_together.nvidia.cl "g = group / ("
    expect_in a_strand_for_each_row.nvidia-hopper.cl "(MB / 64)"
    expect_in tf32_with_foresight.nvidia-hopper.cl "ptx_prefetch"
    expect_in rows_in_strands.nvidia-hopper.cl "image"
    expect_in long_steps.nvidia-hopper.json '"tile_k": 256'
    expect_in window_for_narrow_rows.nvidia-hopper.json '"window"'
    expect_in window_for_narrow_rows.nvidia.json '"tile"'
    expect_in byte_planes.nvidia-hopper.cl "transpose_bytes"
    for name in sliding_{bf16,tf32}{,_in_thirds}; do
        expect_in "$name.nvidia-hopper.json" '"sliding"'
    done
    for name in sliding_{bf16,tf32,f32} warps_share_each_tap; do
        expect_in "$name.nvidia.json" '"sliding"'
    done
    expect_in products_lag_fragments.nvidia.cl "a_due"
    expect_not_in diff_dst_planes_in_place.nvidia.cl "packed_diff_dst"
    expect_not_in pairs_of_samples.nvidia-hopper.cl "packed_"
    expect_in two_copies_in_a_launch.nvidia.cl "FIRST_PACKING_GROUPS"
    expect_not_in depthwise_in_one_launch.nvidia.cl "diff_weights_parts"
    expect_in depthwise_with_a_register_limit.nvidia.json "-cl-nv-maxrregcount=128"
    expect_not_in depthwise_with_a_register_limit.nvidia.cl "int count"
    for name in depthwise_spares_diff_dst_{bf16,f32}; do
        expect_in "$name.nvidia.cl" "ptx_read_once"
    done
    for name in gathered_{images,rows,zeros,images_with_zeros}; do
        expect_in "$name.nvidia.cl" "results"
    done
    for name in odd_channels_in_place planes_in_place planes_with_taps byte_planes planes_with_zeros_between; do
        expect_not_in "$name.nvidia.cl" "packed_" "plain_dst"
    done
}
