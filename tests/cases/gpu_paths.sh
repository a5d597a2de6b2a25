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

test_each_case_takes_its_path() {
    generate_paths
    cd kernels || exit
    expect_in pixels_folded_into_runs.nvidia.cl "slot"
    expect_in a_strand_for_each_row.nvidia-hopper.cl "(MB / 64)"
    expect_in tf32_with_foresight.nvidia-hopper.cl "ptx_prefetch"
    expect_in rows_in_strands.nvidia-hopper.cl "image"
    expect_in byte_planes.nvidia-hopper.cl "transpose_bytes"
    expect_in writes_step_back.nvidia.cl "Each row steps back"
    expect_in reads_step_back.nvidia.cl "lead"
    for name in odd_channels_in_place planes_in_place planes_with_taps byte_planes planes_with_zeros_between; do
        expect_not_in "$name.nvidia.cl" "packed_" "plain_dst"
    done
}
