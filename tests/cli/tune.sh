# `kernmint tune` on a device. tests/unit/contest.c tests the search itself, with made-up times, and
# tests/cases/tune.sh has the slow runs.
# shellcheck source=tests/cli/planted/command.bash
. "$ROOT/tests/cli/planted/command.bash"

# entry PROBLEM [JSON]: a tuning file's line for `planted`.
entry() {
    echo "{\"problem\": \"--binary --alg=add $1\", \"target\": \"portable\", \"fixed\": \"variant=planted\"${2:+, $2}}"
}

tuning_file() {
    printf '%s\n' '{"kernmint_tuning_format": 1}' "$@" >t
}

test_only_a_right_candidate_wins_and_every_command_takes_it() {
    need_device portable
    tuning_file "$(entry 65:65 '"choice": "planted way=right"')" "$(entry 9:9)"
    run 0 planted tune -j 2 --timeout 8 --binary 64:64
    expect_out 'portable planted way=right: ' '(7 tried, 5 failed)'
    expect_err 'left out planted way=wrong: dst' 'left out planted way=hangs: timed out' 'left out planted way=crashes' \
        'left out planted way=unbuildable: does not build' 'left out planted way=careless: dst'
    expect_equal "$(grep -c 'left out planted way=raises, which cannot be generated' "$ERR")" 1
    expect_not_in "$ERR" $'\r'
    expect_equal "$(grep -oE '[0-9]+:[0-9]+' t | xargs)" '9:9 64:64 65:65'
    expect_equal "$(grep -c way=right t) $(grep -c resume t) $(ls -A)" '2 0 t'

    run 0 planted bench --json --binary 64:64
    expect_out '"way": "right"'
    cp t before
    run 0 planted tune --json --binary 64:64
    expect_out '"params": {"way": "right"}' '"default_params": {"way": "dawdles"}' '"tried": 0' '"finished": true'
    cmp t before
}

test_json_lists_each_trial() {
    need_device portable
    run 0 planted tune -j 2 --timeout 8 --json --binary 64:64
    expect_out '"trials": [{"choice": "planted", "time_us": ' '{"choice": "planted way=wrong", "time_us": null}'
    expect_equal "$(grep -oE '"choice": "[^"]*", "time_us": [0-9]' "$OUT" | cut -d '"' -f 4 | xargs)" \
        'planted planted way=right'
}

test_verify_runs_the_entry_and_says_how_to_reproduce_it() {
    need_device portable
    tuning_file "$(entry 64:64 '"choice": "planted way=unbuildable"')"
    run 1 planted verify --binary 64:64
    expect_out 'no such statement' ' --tuning t --variant planted --binary'
}

test_a_default_that_fails_is_a_failure_and_gets_no_entry() {
    need_device portable
    echo 'kernel "k" { op = "binary", alg = "add", shape = "64:64", src0 = "f32", src1 = "f32", dst = "f32",
        params = { way = "wrong" } }' >k.lua
    run 1 planted tune k.lua
    expect_out 'FAIL  k' 'reproduce:'
    expect_not_in t problem
}

test_another_devices_entry_stays_and_a_stale_one_is_tuned_again() {
    need_device portable
    tuning_file '{"problem": "--reorder 64", "target": "portable", "fixed": "variant=generic", "device": "Other"}' \
        '{"problem": "--reorder 65", "target": "portable", "fixed": "variant=generic", "choice": "generic gone=1"}'
    run 0 kernmint tune --tuning t --target portable --variant generic --reorder 64 65 65 0
    expect_out 'its entry, on line 2, is for Other' 'tuned  reorder_65' 'it shares the entry of' 'the problem is empty'
    expect_err 'its entry, on line 3, is stale'
    expect_in t '"device": "Other"'
    expect_not_in t gone
}

test_a_file_that_is_not_ours_or_cannot_be_written_is_left_alone() {
    need_device portable
    echo 'my notes' >t
    run 2 planted tune --binary 64:64
    expect_err 't:1: not a tuning file'
    expect_equal "$(<t)" 'my notes'
    tuning_file "$(entry 9:9 '"choice": "planted way = right"')"
    run 2 planted tune --binary 64:64
    expect_err "t:2: the choice 'planted way = right' must have the form"
    run 3 kernmint tune --tuning missing/t --binary 64:64
    expect_err 'cannot write missing/t'
    run 2 kernmint tune "$ROOT/tests/cli/kernels/add.json"
    expect_err 'tune takes specs'
}

test_a_variant_that_raises_an_error_is_left_out() {
    need_device portable
    mkdir -p own/ops/reorder/variants
    echo 'return { priority = -1, build = function() error "unfinished" end }' >own/ops/reorder/variants/draft.lua
    run 0 kernmint tune -I own --target portable --reorder 1
    expect_err 'draft.lua:1: unfinished' 'left out draft, which cannot be generated'
    expect_out 'tuned  reorder_1'
}

test_a_target_that_the_spec_lacks_is_pointed_out() {
    need_device portable
    echo 'kernel "k" { op = "reorder", shape = "1", src = "f32", dst = "f32", variant = "generic", targets = { "nvidia" } }' >k.lua
    run 0 kernmint tune --target portable k.lua
    expect_err "k: tuning for portable, but its spec's targets are nvidia"
}

test_runs_at_once_keep_each_others_entries_behind_a_link() {
    need_device portable
    mkdir store
    ln -s store/real t
    kernmint tune --tuning t --target portable --variant generic --reorder 64 66 &
    run 0 kernmint tune --tuning t --target portable --variant generic --reorder 65 67
    wait $!
    expect_equal "$(grep -c problem store/real) $(readlink t) $(ls -A store)" '4 store/real real'
}

test_a_terminal_gets_a_progress_bar() {
    need_device portable
    need_tool script
    run 0 script -qec 'kernmint tune --target portable --variant generic --reorder 64' /dev/null
    expect_out '[--------------------] 0 of 1 kernels' 'tuned  reorder_64'
    expect_in kernmint.tuning '--reorder 64'
}
