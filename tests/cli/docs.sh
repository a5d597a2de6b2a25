# The examples in the documentation, run as they are written.

# code_block FILE LANGUAGE [N]: prints the Nth such fenced block.
code_block() {
    awk -v fence="\`\`\`$2" -v wanted="${3:-1}" \
        '/^```$/ { inside = 0 } inside && seen == wanted { print } $0 == fence { inside = 1; seen++ }' "$ROOT/$1"
}

test_the_template_guide_builds_a_working_variant() {
    need_device cpu
    mkdir -p ops/binary/variants
    code_block docs/templates.md lua >ops/binary/variants/by_rows.lua
    code_block docs/templates.md c >ops/binary/by_rows.cl
    run 0 bash -c "$(code_block docs/templates.md sh)"
    expect_out by_rows "1 passed"
}

test_the_readme_shows_what_its_spec_generates() {
    code_block README.md lua >example.lua
    run 0 kernmint gen -o out example.lua
    while IFS= read -r line; do
        expect_in out/scaled_add_relu.nvidia.cl "$line"
    done < <(code_block README.md c)
}

test_code_in_the_manual_is_the_example_applications() {
    cat "$ROOT"/examples/application/{*.c,Makefile,CMakeLists.txt} >example
    { code_block docs/manifests.md c 1 && code_block docs/manifests.md c 2 && code_block docs/building.md make &&
        code_block docs/building.md cmake; } >quoted
    (($(wc -l <quoted) > 15))
    run 1 grep -vxFf example <(grep . quoted)
}

test_the_manual_has_every_command_and_option() {
    cat "$ROOT"/docs/*.md >manual
    for command in $(kernmint --help | awk '/^  [a-z]/ { print $1 }'); do
        expect_in "$ROOT/docs/command-line.md" "kernmint $command"
        mapfile -t options < <(kernmint "$command" --help | sed -nE 's/^ {6}(--[a-z-]+).*/\1/p')
        expect_in manual "${options[@]}"
    done
}

test_the_tuning_file_in_the_manual_is_followed() {
    code_block docs/tuning.md json >kernmint.tuning
    run 0 kernmint gen --tuning kernmint.tuning --target cpu --reorder --ddt=bf16 8x64x56x56
    expect_in generated/*.json '"variant": "plain"' '"width": 8'
}

test_the_readme_agrees_with_the_page_on_performance() {
    run 0 "$ROOT/tests/bench/chart.py" "$ROOT/docs/performance.md"
    diff "$OUT" "$ROOT/docs/speed.svg"
    local headlines
    mapfile -t headlines < <(grep -oP '\d+\.\d\d(?= times)' "$ROOT/README.md")
    expect_equal ${#headlines[@]} 2
    expect_out "${headlines[@]/%/x}"
}

test_every_link_in_the_manual_leads_to_a_file() {
    local page link count=0
    for page in "$ROOT"/README.md "$ROOT"/docs/*.md; do
        while IFS= read -r link; do
            [[ -e ${page%/*}/$link ]] || fail "${page##*/} links to $link"
            count=$((count + 1))
        done < <(grep -oP '\]\(\K[^)#]+(?=[)#])' "$page")
    done
    ((count > 50))
    for page in "$ROOT"/docs/*.md; do expect_in "$ROOT/README.md" "(docs/${page##*/})"; done
}

test_the_benchmarks_problems_generate() {
    local problems=$ROOT/tests/bench/problems
    run 0 kernmint gen --json --binary --batch="$problems/binary_cpu" --batch="$problems/binary_gpu" \
        --reorder --batch="$problems/reorder_cpu" --batch="$problems/reorder_gpu" \
        --batch="$problems/short_rows_cpu" \
        --conv --dir=BWD_W --batch="$problems/other_convolutions" --batch="$problems/grouped" \
        --batch="$problems/volumes" --batch="$problems/odd_channels" --batch="$problems/depthwise"
    expect_not_in "$OUT" '"skip"'
}
