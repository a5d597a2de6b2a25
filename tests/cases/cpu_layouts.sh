# shellcheck source=tests/cases/helpers.bash
. "$ROOT/tests/cases/helpers.bash"

generate_layouts() {
    run 0 kernmint gen --json -o kernels "$ROOT/tests/cases/cpu_layouts.lua"
    expect_not_in "$OUT" '"skip"'
}

test_results_are_right() {
    need_device cpu
    generate_layouts
    run 0 kernmint verify -j "$(nproc)" kernels/*.json
    expect_out " 0 failed, 0 skipped"
}

test_each_case_takes_its_path() {
    generate_layouts
    cd kernels || exit
    for source in woven_*.cl; do
        expect_in "$source" "_strands["
    done
    expect_in woven_past_the_caches.cpu.cl nontemporal
    expect_not_in gaps_between_rows.cpu.cl strand
    expect_in blocks_alike.cpu.cl "(const global ushort16 *)(src1 + first)"
    expect_in padding_in_a_run.cpu.cl "places < (char)"
    expect_in halves_2.cpu.cl vload_half4 vstore_half4_rte
    expect_in halves_8.cpu.cl "& 0xffffe000u"
}
