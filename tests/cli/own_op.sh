# Ops whose schema and reference are the user's Lua.

# edit FILE SED_SCRIPT: starts again from the softmax op, with one change.
edit() {
    rm -rf ops
    cp -r "$ROOT/tests/cli/own/ops" .
    sed -i "$2" "ops/softmax/$1"
    echo 'kernel "k" { op = "softmax", rows = 9, columns = 300 }' >k.lua
}

test_a_right_kernel_passes_with_long_sums_and_lone_outputs() {
    need_device cpu
    edit op.lua ""
    echo 'kernel "lone" { op = "softmax", rows = 1, columns = 20000 }' >lone.lua
    run 0 kernmint verify -I . k.lua lone.lua
    expect_out "2 passed"
}

test_small_mistakes_fail_in_any_output() {
    need_device cpu
    edit variants/generic.cl 's|/ divisor|/ divisor * 1.0001f|'
    run 1 kernmint verify -I . k.lua
    expect_out "y: " "elements are wrong"
    edit variants/generic.cl 's|= top;|= nextafter(top, INFINITY);|'
    run 1 kernmint verify -I . k.lua
    expect_out "most: 9 of 9 elements are wrong"
}

test_post_ops_are_checked_though_the_reference_leaves_them_out() {
    need_device cpu
    kernmint new op axpy
    sed -i /chain:apply/d ops/axpy/variants/generic.cl
    run 1 kernmint verify -I . specs
    expect_out "pass  axpy_plain" "FAIL  axpy_mixed"
}

test_bench_tune_and_manifests_on_disk() {
    need_device cpu
    kernmint new -o mine op axpy
    run 0 kernmint tune -I mine --target cpu --tuning t --kernel axpy_plain --json mine/specs
    expect_out '"tried": 5' '"failed": 0'
    expect_in t '"axpy alpha=0.3 x=37x70:f32 y=37x70:f32 dst=37x70:f32"'
    run 0 kernmint gen -I mine --target cpu --tuning t -o out mine/specs
    run 0 kernmint bench -I mine --json out/axpy_plain.cpu.json
    expect_out '"operations": 5180' '"time_us"'
    run 2 kernmint verify out
    expect_err "-I must name the folder with ops/axpy/reference.lua"
}

test_a_mistake_in_a_reference_names_its_line() {
    need_device cpu
    edit reference.lua 's/t.x.dims\[2\] - 1/t.x.dims[2]/'
    run 2 kernmint verify -I . k.lua
    expect_out "ops/softmax/reference.lua:7: index 2 of x must be from 0 to 299, not 300"
    edit reference.lua 's/return t.x(t.picks(i), ":"):sum()//'
    run 2 kernmint verify -I . k.lua
    expect_out "reference.lua:17: the function for total must return a number"
    edit reference.lua 's/most =/msot =/'
    run 2 kernmint verify -I . k.lua
    expect_out "a function for most"
}

test_a_malformed_file_is_named_before_anything_runs() {
    local file script message
    while IFS='|' read -r file script message; do
        edit "$file" "$script"
        run 2 kernmint verify -I . k.lua
        expect_err "ops/softmax/$file:1: $message"
    done <<'END'
reference.lua|s/outputs/output/|unknown field 'output' (did you mean 'outputs'?)
reference.lua|s/picks = /pick = /|ranges names 'pick', which is no input
schema.lua|s/"out"/"in"/|resolve must set problem.tensors to a list with an output in it
schema.lua|s/"most"/"float"/|a tensor needs a name of its own
op.lua|s/4 \*/0.001 */|operations must return a whole number
variants/generic.lua|/priority/d|priority must be a number or a function, not nil
variants/generic.lua|s/priority = 0/&, params = { rows = 4 }/|the parameter rows must be a list
variants/generic.lua|s/priority = 0/&, params = { rows = { true, false } }/|the parameter rows must be a list
variants/generic.lua|s/priority = 0/&, params = { rows = { 1, "all" } }/|the parameter rows must be a list
variants/generic.lua|s/priority = 0/&, params = { rows = { "1", "2" } }/|the parameter rows must be a list
variants/generic.lua|s/priority = 0/&, params = { rows = { "a few" } }/|the parameter rows must be a list
variants/generic.lua|s/priority = 0/&, params = { rows = { most = 2.5 } }/|the parameter rows must be a list
END
}
