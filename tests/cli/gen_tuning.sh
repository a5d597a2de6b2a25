# How `gen` reads tuning files.
HEADER='{"kernmint_tuning_format": 1}'
PROBLEM='--conv --dir=BWD_W mb8ic64oc64ih14kh3ph1'

# entry JSON: a line for the kernel of `spec`.
entry() {
    echo "{\"problem\": \"$PROBLEM\", \"target\": \"nvidia\", $1}"
}

tuning_file() {
    printf '%s\n' "$HEADER" "$@" >t
}

spec() {
    echo "kernel 'k' { op = 'conv_bwd_weights', shape = 'mb8ic64ih14oc64kh3ph1', src = 'f32', diff_dst = 'f32',
        diff_weights = 'f32', targets = { 'nvidia' }, ${1:-} }" >k.lua
}

gen() {
    OCL_ICD_VENDORS=/nonexistent kernmint gen -o out --tuning t "$@" k.lua
}

test_an_entry_gives_what_the_same_parameters_give_in_a_spec() {
    spec 'variant = "tile", params = { stages = 4, tile_n = 32 }'
    run 0 kernmint gen -o expected k.lua
    spec
    tuning_file "$(entry '"choice": "tile stages=4 tile_n=32"')"
    run 0 gen --depfile d
    diff -r out expected
    expect_equal "$(<"$ERR")" ''
    grep -qx 't:' d
    run 0 gen --check
    tuning_file "$(entry '"choice": "generic"')"
    run 1 gen --check
    expect_out '+  "variant": "generic"'
}

test_an_entry_holds_only_beside_what_was_fixed_when_it_was_tuned() {
    spec 'params = { stages = 2 }, settings = { compute_units = 10 }'
    tuning_file "$(entry '"choice": "generic"')"
    run 0 gen
    expect_err 't: no entry for 1 of 1 kernels'
    expect_in out/k.nvidia.json '"variant": "sliding"'
    tuning_file "$(entry '"fixed": "stages=2 compute_units=10", "choice": "tile splits=3"')"
    run 0 gen
    expect_in out/k.nvidia.json '"splits": 3, "stages": 2'
}

test_entries_for_another_target_are_pointed_out() {
    spec
    tuning_file "$(entry '"choice": "generic"')"
    run 0 gen --target cpu
    expect_err 't: no entry for 1 of 1 kernels' 'entries for them on other targets: nvidia'
}

test_files_that_were_appended_may_each_have_a_byte_order_mark() {
    spec
    tuning_file
    mv t empty
    tuning_file "$(entry '"choice": "generic"')"
    mv t full
    printf '\xef\xbb\xbf%s\n' "$(<empty)" "$(<full)" >t
    run 0 gen
    expect_in out/k.nvidia.json '"variant": "generic"'
}

test_a_stale_entry_is_named_and_gives_the_default() {
    local choice cause
    spec 'params = { stages = 2 }'
    run 0 kernmint gen -o expected k.lua
    while IFS='|' read -r choice cause; do
        tuning_file '' "$(entry '"fixed": "stages=2", "choice": "'"$choice"'"')"
        run 0 gen
        expect_err 't:3: this entry is stale' "$cause"
        diff -r out expected
    done <<'END'
gone|the variant cannot be gone
depthwise|variant depthwise does not apply
tile gone=1|gone is not a parameter
tile reduction=atomic|reduction is not a parameter of variant tile that tuning may set
tile stages=3|stages is not a parameter of variant tile that tuning may set
tile tile_m=7|tile_m cannot be 7
tile threads=32 tile_m=256 tile_n=256|variant tile does not apply
END
}

test_a_bad_file_is_an_error_at_its_line() {
    local text message
    spec
    run 2 gen
    expect_err 't:1: cannot read this tuning file'
    while IFS='|' read -r text message; do
        printf '%b\n' "$text" >t
        run 2 gen
        expect_err "$message"
    done <<END
kernel "k" {}|t:1: not a tuning file
{"format": 1}|t:1: not a tuning file
{"kernmint_tuning_format": 2}|t:1: this tuning file has format 2, which needs a newer kernmint
$HEADER\n{"problem": "cut sho|t:2: bad tuning entry
$HEADER\n$(entry '"choise": "tile"')|choise
$HEADER\n$(entry '"choice": 3')|t:2: bad tuning entry
$HEADER\n$(entry '"choice": "tile stages"')|t:2: the choice 'tile stages' must have the form
$HEADER\n$(entry '"choice": "tile"')\n$(entry '"choice": "generic"')|is for the same kernel
$HEADER\n<<<<<<< ours|t:2: an unresolved merge conflict
\xff\xfe{\x00|UTF-16
END
    [[ ! -e out ]]
}

test_line_ends_a_byte_order_mark_and_layout_do_not_matter() {
    spec
    printf '\xef\xbb\xbf%s\r\n\r\n%s\r\n%s' "$HEADER" "$HEADER" "$(entry $'\r\n\t"choice": "generic"\r\n')" >t
    run 0 gen
    expect_in out/k.nvidia.json '"variant": "generic"'
}
