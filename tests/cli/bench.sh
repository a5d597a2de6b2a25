# What `bench` reports, and the scripts in tests/bench/ that run it.
# shellcheck source=tests/cli/kernels/plant.bash
. "$ROOT/tests/cli/kernels/plant.bash"

test_bench_reports_consistent_figures() {
    need_device portable
    plant add
    plant weights
    run 0 kernmint bench --json add.json
    expect_equal "$(field launches) $(field bytes)" "2 7200.0"
    awk -v time="$(field time_us)" -v gflops="$(field gflops)" -v gbps="$(field gbps)" \
        'BEGIN { exit !(time > 0 && (time * gflops - 0.6) ^ 2 < 1e-12 && (time * gbps - 7.2) ^ 2 < 1e-12) }'
    run 0 kernmint bench -j 2 add.json weights.json
    tail -n 1 "$OUT" | grep -q "geometric mean of 2"
    awk '/by_hand/ { product = product ? product * $1 : $1 } END { exit !((sqrt(product) / $1 - 1) ^ 2 < 1e-3) }' "$OUT"
}

test_bench_counts_padding_apart_from_elements() {
    need_device portable
    run 0 kernmint bench --json --target portable --reorder --dtag=aBx16b 2x3x5x5
    expect_equal "$(field bytes) $(field buffer_bytes)" "1200.0 3800.0"
}

test_bench_gives_no_time_for_a_wrong_kernel() {
    need_device portable
    plant narrow "rint" "round"
    run 1 kernmint bench --json narrow.json
    expect_out '"status": "fail"'
    expect_not_in "$OUT" time_us
}

test_peer_script_tabulates_kernmint() {
    need_device cpu
    need_tool python3
    run 0 "$ROOT/tests/bench/cudnn.py" --kernmint "$(command -v kernmint)" --no-peer --target cpu --rows wgrad-f32 \
        --mb 2 ic16ih4oc16kh1
    expect_out "mb2ic16oc16ih4kh1" "geometric mean of 1 of 1 problems"
}

test_peer_script_follows_a_plan() {
    need_device cpu
    need_tool python3
    mkdir shapes
    echo ic16ih4oc16kh1 >shapes/tiny
    printf '%s\n' '# A comment' '--rows wgrad-f32 tiny' '' '--rows dgrad-f32 --mb 3 tiny' >plan
    run 0 "$ROOT/tests/bench/cudnn.py" --kernmint "$(command -v kernmint)" --no-peer --target cpu --mb 2 \
        --plan plan --shapes-from shapes
    expect_out "wgrad-f32, target cpu, batch 2" "mb2ic16oc16ih4kh1" "dgrad-f32, target cpu, batch 3" "mb3ic16oc16ih4kh1"
}

test_peer_script_takes_the_best_of_a_peers_commands() {
    need_device cpu
    need_tool python3
    run 0 "$ROOT/tests/bench/peers.py" --kernmint "$(command -v kernmint)" --no-onednn \
        --peer 'other=echo slow median 9 ms' --peer 'other=echo {shape} median 2.5 ms' --peer broken=false --binary 8:8
    expect_out " 2500.0 " "[other: 8:8]" "[broken: exit status 1]" "1 of 1 problems; broken ran 0"
}

test_mixes_rate_counts_padding() {
    need_device portable
    need_tool python3
    cat >canned <<'END'
#!/bin/sh
echo '{"status": "pass", "problem": "padded", "device": "d", "time_us": 2, "gbps": 100, "buffer_bytes": 300000}'
END
    chmod +x canned
    run 0 "$ROOT/tests/bench/mixes.py" --kernmint ./canned --count 2
    expect_out "150 GB/s  100%     100  padded"
    run 0 "$ROOT/tests/bench/mixes.py" --kernmint "$(command -v kernmint)" --target portable --count 2 --megabytes 0.1
    expect_out "2 problems: median"
}
