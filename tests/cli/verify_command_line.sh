# How `verify` and `devices` run kernels and report.
# shellcheck source=tests/cli/kernels/plant.bash
. "$ROOT/tests/cli/kernels/plant.bash"

test_crash_and_hang_fail_alone_and_in_order() {
    need_device portable
    plant add "dst[i] = value" "for (;;) ((volatile global float *)dst)[i] = value"
    plant data "int sum = 0" "int sum = 0; diff_src[1 << 20] = 0"
    plant narrow
    run 1 kernmint verify --device pocl data.json narrow.json # fills the driver's cache, so a busy machine is no matter
    run 1 kernmint verify --json --device pocl -j 2 --timeout 5 add.json data.json narrow.json
    expect_equal "$(field name)" "add data narrow"
    expect_equal "$(field status)" "fail fail pass"
    expect_out "timed out after 5 s" "crashed while running"
}

test_stray_read_fails_on_a_cpu() {
    need_device cpu
    plant narrow "const float x" "((volatile global const float *)src)[256]; const float x"
    run 1 kernmint verify --device pocl narrow.json
    expect_out "access outside a buffer"
}

test_compiler_error_names_generated_and_template_lines() {
    need_device portable
    mkdir -p mine/lib
    sed '/^static inline.*(${T} x, ${scalar} alpha, ${scalar} beta) {$/a\    undeclared_name;' \
        "$ROOT/templates/lib/post_ops.cl" >mine/lib/post_ops.cl
    local problem=(-I mine --target portable --binary --attr-post-ops=linear:2:1 16:16) generated template
    run 0 kernmint gen -o out "${problem[@]}"
    generated=$(cd out && grep -Hn undeclared_name -- *.cl | cut -d: -f1,2)
    template=$(grep -n -m 1 undeclared_name mine/lib/post_ops.cl | cut -d: -f1)
    expect_not_in out/*.cl "#line"
    run 1 kernmint verify "${problem[@]}"
    expect_out "does not build: $generated, from " "lib/post_ops.cl:$template" "undeclared identifier"
    run 1 kernmint verify -I mine out
    expect_out "does not build: $generated, from " "lib/post_ops.cl:$template"
    run 1 kernmint verify out # the built-in templates have no such line
    expect_out "does not build: $generated"
    expect_not_in "$OUT" ", from "
}

test_reproducing_command_fails_alike() {
    need_device portable
    mkdir -p "my templates/lib"
    sed 's/alpha \* x + beta/alpha * x - beta/' "$ROOT/templates/lib/post_ops.cl" >"my templates/lib/post_ops.cl"
    run 1 kernmint verify -I "my templates" --target portable --binary --attr-post-ops=linear:2:1 16:16
    mv "$OUT" first
    run 1 eval "$(sed -n 's/^ *reproduce: //p' first)"
    cmp first "$OUT"
}

test_keep_saves_what_runs_again() {
    need_device portable
    plant narrow "rint" "round"
    plant add
    run 1 kernmint verify --keep kept/here narrow.json add.json
    expect_out "kept in kept/here/narrow.portable"
    expect_equal "$(cd kept/here && echo */*)" "$(echo narrow.portable/{dst.npy,narrow.cl,narrow.portable.json,src.npy})"
    expect_in kept/here/*/dst.npy "'descr': '|i1', 'fortran_order': False, 'shape': (256, )"
    expect_equal "$(stat -c %s kept/here/*/src.npy)" $((384 + 1024))
    run 1 kernmint verify kept
    expect_out "elements are wrong"
}

test_keep_saves_the_inputs_of_a_crash() {
    need_device cpu
    plant narrow "const float x" "if (isnan(src[i])) dst[1 << 20] = 0; const float x"
    run 1 kernmint verify --device pocl --keep crashed narrow.json
    expect_out "crashed while running" "inputs: extreme, round 1"
    plant narrow "isnan(x) ? 0" "isnan(x) ? 1"
    run 1 kernmint verify --device pocl --keep wrong narrow.json
    cmp crashed/*/src.npy wrong/*/src.npy
}

test_junit_counts_and_escapes() {
    need_device portable
    plant add '"needs": {}' '"needs": { "extensions": ["cl_<none>"] }'
    plant narrow "rint" "round"
    plant data
    run 1 kernmint verify --junit report.xml add.json narrow.json data.json
    expect_in report.xml 'tests="3" failures="1" skipped="1"' '<skipped message="needs cl_&#60;none&#62;' \
        '<failure message="dst: ' '<testcase classname="portable" name="data"/>'
    run 3 kernmint verify --junit absent/report.xml data.json
    expect_err "cannot write absent/report.xml"
}

# The source is broken, so a build would be a failure.
test_unmet_needs_skip_unbuilt() {
    need_device portable
    local need
    for need in '"extensions": ["cl_none"]/cl_none' '"cpu_features": ["avx9"]/avx9' \
        '"compute_capability": 990/compute capability 99.0' '"local_bytes": 1000000000/local memory' \
        '"sub_group_size": 5/sub-groups of 5'; do
        plant add "kernel void" "broken" '"needs": {}' "\"needs\": { ${need%/*} }"
        run 3 kernmint verify add.json
        expect_out "skip" "${need#*/}"
    done
    plant add '"scratch", "bytes": 2400' '"scratch", "bytes": 1000000000000000'
    plant narrow
    run 0 kernmint verify add.json narrow.json
    expect_out "needs a buffer of 1000000000000000 bytes for sums" "1 passed, 0 failed, 1 skipped"
}

test_bad_manifest_stops_before_any_run() {
    plant narrow
    plant add '"dims": [2, 20, 3, 5], "tag": "aBcd8b"' '"dims": [2, 25, 3, 5], "tag": "aBcd8b"'
    run 2 kernmint verify narrow.json add.json
    expect_err "add.json:1: dst: 2880 bytes cannot hold"
    expect_equal "$(<"$OUT")" ""
    rm narrow.cl
    run 2 kernmint verify narrow.json
    expect_err "cannot read its source"
}

test_manifest_saved_on_windows() {
    need_device portable
    plant narrow
    sed -i '1s/^/\xEF\xBB\xBF/; s/$/\r/' narrow.json narrow.cl
    run 0 kernmint verify narrow.json
}

test_no_device() {
    mkdir none
    OCL_ICD_VENDORS=$PWD/none run 3 kernmint devices
    expect_err "no OpenCL device"
    OCL_ICD_VENDORS=$PWD/none run 3 kernmint verify --binary 4:4
    OCL_ICD_VENDORS=$PWD/none run 2 kernmint verify --binary 4:5
}

test_device_by_name() {
    need_device cpu
    run 0 kernmint devices --json
    expect_out '"platform": "Portable Computing Language"' '"default": true'
    run 3 kernmint verify --device "no such thing" --binary 4:4
    expect_err "no device has 'no such thing'"
    run 3 kernmint verify --device "portable computing" --target intel --binary 4:4
    expect_out "needs cl_intel_subgroups"
}
