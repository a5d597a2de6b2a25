# Shards, terminals, and what `bench` compares and draws.
# shellcheck source=tests/cli/kernels/plant.bash
. "$ROOT/tests/cli/kernels/plant.bash"

names() {
    sed -E 's/^\{"name": "(\w+)".*/\1/' "$OUT" | xargs
}

# on_terminal COMMAND...: as `run`, whatever the status, with one terminal for both outputs.
on_terminal() {
    need_tool python3
    TERM=${TERMINAL:-xterm} python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' "$@" >"$OUT" 2>"$ERR"
}

# What the terminal shows in the end: a carriage return lets later text cover earlier text.
screen() {
    python3 -c '
import functools, sys
for line in sys.stdin.buffer.read().decode().split("\n"):
    print(functools.reduce(lambda old, new: new + old[len(new):], line.split("\r")).rstrip())' <"$OUT"
}

test_shards_deal_out_every_kernel_once() {
    need_device portable
    plant add
    plant narrow "rint" "round"
    echo 'for i = 1, 3 do kernel("k" .. i) { op = "reorder", shape = "4", src = "f32", dst = "f32" } end' >k.lua
    local inputs=(--json --device pocl --target portable --variant all add.json narrow.json k.lua) all
    run 1 kernmint verify "${inputs[@]}"
    all=$(names)
    run 0 kernmint verify --shard 1/2 "${inputs[@]}"
    expect_equal "$(names)" "$(xargs -n 2 <<<"$all" | cut -d ' ' -f 1 | xargs)"
    run 1 kernmint verify --shard 2/2 "${inputs[@]}"
    expect_equal "$(names)" "$(xargs -n 2 <<<"$all" | cut -s -d ' ' -f 2 | xargs)"
    run 0 kernmint verify --shard 3/3 --junit report.xml add.json narrow.json
    expect_err "this shard is empty"
    expect_in report.xml 'tests="0"'
}

test_compiler_warnings_leave_standard_error_alone() {
    need_device portable
    plant add "dst[i] = value" "i == 1; dst[i] = value"
    POCL_KERNEL_CACHE=0 run 0 kernmint verify --device pocl add.json
    expect_not_in "$ERR" "warning"
}

test_bars_and_colour_are_for_terminals_only() {
    need_device portable
    plant add
    plant narrow "rint" "round"
    run 1 kernmint verify add.json narrow.json
    run_output=$(<"$OUT")
    expect_equal "$(cat "$OUT" "$ERR" | tr -cd '\r\033')" ""
    NO_COLOR='' on_terminal kernmint verify add.json narrow.json
    expect_out $'\e[32mpass\e[m  add' $'\e[31mFAIL\e[m  narrow' "[##########----------] 1 done, 0 failed"
    NO_COLOR=1 on_terminal kernmint verify add.json narrow.json
    expect_not_in "$OUT" $'\e'
    expect_equal "$(screen)" "$run_output"
    NO_COLOR='' TERMINAL=dumb on_terminal kernmint verify add.json
    expect_not_in "$OUT" $'\e'
    NO_COLOR='' on_terminal kernmint verify --json add.json
    expect_not_in "$OUT" $'\e'
}

test_a_message_erases_the_bar_of_gen_and_diffs_have_colour() {
    seq 70 >sizes
    on_terminal kernmint gen --reorder --batch=sizes --conv --alg=wino --dir=BWD_D ic1ih3oc1kh3
    expect_out "] generating"
    [[ $(screen) == skip* ]]
    cp -r generated old
    sed -i '$a // an edit' generated/reorder_1_*.cl
    NO_COLOR='' on_terminal kernmint diff old generated
    expect_out $'\e[32m+// an edit\e[m'
    NO_COLOR='' on_terminal kernmint gen --check --reorder 1
    expect_out $'\e[31m-// an edit\e[m'
}

# Two kernels, one that fails, and an earlier run with a peer in before.json.
bench_against() {
    need_device portable
    plant add '"needs"' '"problem": "--binary <i>é", "needs"'
    plant weights '"resolved"' '"problem": "--conv ic2", "resolved"'
    plant narrow "rint" "round"
    cat >before.json <<'END'
{"name": "add", "problem": "--binary <i>é", "target": "portable", "time_us": 1e7, "peers": {"A&B": {"time_us": 4e7}}}
{"name": "add", "problem": "--binary <i>é", "target": "cpu", "time_us": 5, "device": "Other"}

{"name": "renamed", "problem": "--conv ic2_n\"label\"", "time_us": 0.001, "peers": {"A&B": {"note": "it failed"}}}
END
    sed -i '1s/^/\xEF\xBB\xBF/; s/$/\r/' before.json
    run 1 kernmint bench --against before.json --html page.html add.json weights.json narrow.json
}

test_bench_compares_with_an_earlier_run_and_its_peers() {
    bench_against
    expect_out "geometric mean of 2; A&B has 1"
    awk '$NF == "add" { found = $4 == 1e7 && $6 == 4e7 && ($5 * $1 / $4 - 1) ^ 2 < 1e-2 } END { exit !found }' "$OUT"
    grep -qE '^ +(\S+ +){3}0.00 +0.00 +- +- .* weights$' "$OUT"
    grep -qE '^ +(\S+ +){3}100.00 .* geometric mean' "$OUT"
    expect_in page.html "&#60;i&#62;é" "A&#38;B" "timed 2 of 3 kernels" "Failed: dst: " 'class="faster"' 'class="slower"' \
        'class="rival0" style="width: 25.0%"' 'class="rival1" style="width: 100.0%"'
    run 1 grep -E '<script|<link|src=|href=|url\(' page.html
}

test_bench_checks_its_files_before_it_runs() {
    echo '{"problem": "", "time_us": 1}' >good
    run 3 kernmint bench --html absent/page.html --binary 4:4
    expect_equal "$(<"$OUT")" ""
    run 2 kernmint bench --html good --against ./good --binary 4:4
    expect_err "--html would overwrite good"
    { cat good && echo "   12.00  a table"; } >mixed
    run 2 kernmint bench --against mixed --binary 4:4
    expect_err "mixed:2: not a line from"
    kernmint gen --json --binary 4:4 >untimed
    run 2 kernmint bench --against untimed --binary 4:4
    expect_err 'untimed:1: no line has a "time_us"'
}

test_a_report_replaces_only_a_report() {
    need_device portable
    echo 'kernel "a" { op = "reorder", shape = "4", src = "f32", dst = "f32" }' | tee a.lua >b.lua
    run 2 kernmint verify --junit ./*.lua
    expect_err "--junit would overwrite ./a.lua"
    run 2 kernmint bench --html ./*.lua
    expect_err "--html would overwrite ./a.lua"
    cmp a.lua b.lua
    touch report.xml
    run 0 kernmint verify --junit report.xml a.lua
    run 0 kernmint verify --junit report.xml --shard 2/2 a.lua
    expect_in report.xml 'tests="0"'
}

test_a_browser_draws_the_page() {
    command -v chromium >/dev/null || skip "optional: chromium is not installed"
    bench_against
    cat >>page.html <<'END'
<script>
const width = (selector) => document.querySelector(selector).getBoundingClientRect().width;
const edges = [...document.querySelectorAll("tr")].map((row) => row.lastChild.getBoundingClientRect().right);
document.title = [(width("tbody .rival1") / width("tbody .rival0")).toFixed(1), edges.length, new Set(edges).size,
    document.querySelector("tbody small").textContent.length, document.body.scrollWidth <= innerWidth].join(" ");
</script>
END
    run 0 chromium --headless --no-sandbox --disable-background-networking --user-data-dir="$PWD/profile" \
        --window-size=1280,800 --dump-dom "file://$PWD/page.html"
    expect_out "<title>4.0 5 1 13 true</title>"
}
