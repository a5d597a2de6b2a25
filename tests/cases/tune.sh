# Runs of `kernmint tune` that wait for a budget or a timeout.
# shellcheck source=tests/cli/planted/command.bash
. "$ROOT/tests/cli/planted/command.bash"

test_a_wrong_candidate_is_caught_in_a_layout_that_is_unpacked() {
    need_device portable
    run 0 planted tune -j 1 --timeout 8 --binary --stag=axb:axb 2x8x4:2x8x4
    expect_err 'left out planted way=wrong: dst: 1 of 64 elements are wrong'
    expect_out 'planted way=right: '
}

test_the_budget_ends_even_a_hang_and_the_next_run_resumes() {
    need_device portable
    run 0 timeout 300 kernmint tune -I "$ROOT/tests/cli/planted" --target portable --variant planted --tuning t -j 1 \
        --budget 12 --timeout 1000 --binary 64:64 63:63
    expect_out 'the default' unfinished 'skip  binary_add_63_' 'the budget ran out'
    expect_in t '"resume": {"from": "planted"'
    expect_err way=wrong 's on planted way=hangs; raise it'
    run 0 planted tune --timeout 8 --binary 64:64
    expect_out 'way=right'
    expect_not_in "$ERR" way=wrong
    expect_not_in t resume
}

# Whatever wins, it must verify.
tune_and_verify() {
    need_device "$1"
    local problems=(--conv --dir=BWD_WB g16mb2ic16oc16ih4kh3ph1 --binary --inplace=true 4x35:1x35)
    run 0 kernmint tune --target "$1" --budget 20 "${problems[@]}"
    expect_not_in "$ERR" 'left out'
    run 0 kernmint verify --target "$1" --tuning kernmint.tuning "${problems[@]}"
    expect_not_in "$ERR" stale
}

test_cpu_kernels_tune() { tune_and_verify cpu; }

test_intel_kernels_tune() { tune_and_verify intel; }

test_portable_kernels_tune() { tune_and_verify portable; }
