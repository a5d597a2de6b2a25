# Where oneDNN's kernels give wrong results, or kernmint promises more. The values here were worked out by hand.
# shellcheck source=tests/cases/helpers.bash
. "$ROOT/tests/cases/helpers.bash"

test_defects_on_cpu() { verify_all cpu "$ROOT/tests/cases/defects.lua"; }

test_defects_on_intel() { verify_all intel "$ROOT/tests/cases/defects.lua"; }

# Only the middle tap reaches the pixel. The others meet padding, which may be multiplied.
test_w5_infinity_reaches_its_own_tap() {
    for target in cpu intel; do
        generate $target 8ow16c --conv --dir=BWD_W --stag=axb --wtag=xba --dtag=axb mb1ic16oc32iw1kw3pw1
        run 0 "$BUILD/tests/cases/probe" kernel/*.json 'src=2*16' 'diff_dst=inf*32'
        grep -qxE 'diff_weights=(0|nan)\*512,inf\*512,(0|nan)\*512' "$OUT" || fail "the middle tap is not Inf"
    done
}

test_d1_no_bias_without_the_optimiser() {
    for target in cpu intel; do
        generate $target blocked --conv --dir=BWD_D --dt=u8:s8:u8 --wtag=abx mb1ic32oc8iw2kw1
        expect_not_in kernel/*.cl bias
        sed -i 's/"options": "/&-cl-opt-disable /' kernel/*.json
        expect_in kernel/*.json -cl-opt-disable
        gives 'diff_src=48*32,0*32' 'diff_dst=2*8' 'weights=3*256'
    done
}

# 523 * 255 * 127 = 16937355 becomes 16937356 in f32, as oneDNN defines it, unless the result is a bare s32.
test_d4_a_sum_is_rounded_to_f32_before_the_bias_only() {
    local inputs=('src=255*523' 'weights=127*8368') layouts=(--stag=axb --wtag=abx --dtag=axb mb1ic523oc16iw1kw1)
    for target in cpu intel; do
        generate $target nhwc --deconv --dir=FWD_B --dt=u8:s8:s32 "${layouts[@]}"
        gives 'dst=2*16' "${inputs[@]}" 'bias=-16937354*16'
        generate $target nhwc --deconv --dir=FWD_D --dt=u8:s8:s32 "${layouts[@]}"
        gives 'dst=16937355*16' "${inputs[@]}"
    done
}

# Two of these products pass 16 bits, where AVX2's instruction for pairs of bytes saturates.
test_pairs_of_extreme_products_are_exact_with_avx2() {
    local layouts=(--stag=axb --wtag=abx --dtag=axb mb1ic16oc8iw1kw1)
    grep -qw avx2 /proc/cpuinfo || skip "optional: no AVX2"
    generate cpu-avx2 nhwc --conv --dir=BWD_D --dt=s32:s8:u8 "${layouts[@]}"
    expect_in kernel/*.cl vpmaddwd
    gives 'diff_src=-261120*16' 'diff_dst=255*8' 'weights=-128*128'
    generate cpu-avx2 nhwc --conv --dir=BWD_D --dt=s32:s8:s8 "${layouts[@]}"
    gives 'diff_src=131072*16' 'diff_dst=-128*8' 'weights=-128*128'
}

test_h1_every_nan_survives_bf16() {
    for target in cpu intel; do
        generate $target plain --reorder --sdt=f32 --ddt=bf16 256
        gives 'dst=nan,1,nan,1,nan,1,nan,inf,0*248' src=0x7fffffff,1,0x7f800001,1,0xffffffff,1,0xff800001,0x7f7fffff
    done
}

test_h2_f16_products_are_summed_in_f32() {
    for target in cpu intel; do
        generate $target nhwc --conv --dir=BWD_D --dt=f32:f16:f16 --wtag=abx mb1ic16oc2iw1kw1
        gives 'diff_src=180000*16' 'diff_dst=300*2' 'weights=300*32'
    done
}

test_s32_is_exact_and_saturates() {
    for target in cpu intel portable; do
        generate $target plain --binary --alg=add --sdt=s32:s32 --ddt=s32 64:64
        gives 'dst=16777219,2147483647,-2147483648,2147483646,0*60' \
            src0=16777217,2147483647,-2147483648,2147483645 src1=2,5,-1,1
    done
}

# 70000 * 255 * 127 is past 2^31.
test_s32_sums_saturate() {
    for target in cpu intel portable; do
        need_device $target
        rm -rf kernel
        run 0 kernmint gen -o kernel --target $target --conv --dir=BWD_D --dt=s32:s8:u8 --wtag=bac mb1ic2oc70000iw1kw1
        gives 'diff_src=2147483647,-2147483648' 'diff_dst=255*70000' 'weights=127*70000,-127*70000'
    done
}

test_narrow_integers_round_to_even_and_saturate() {
    generate cpu plain --reorder --sdt=f32 --ddt=s8 64
    gives 'dst=2,4,-2,127,-128,0*59' src=2.5,3.5,-2.5,127.5,-inf,nan
}

# Two tiles are fetched ahead while two are being multiplied, however short the sum. With one stage too few an H100 gave
# wrong results, which emulation cannot show.
test_a_short_sum_on_hopper_keeps_all_its_stages() {
    cat >short.lua <<'END'
kernel "brief" { op = "conv_bwd_data", shape = "mb8ic384oc192ih20kh1", diff_dst = "u8", weights = "s8", diff_src = "u8",
    targets = { "nvidia-hopper" }, params = { tile_k = 64, stages = 4 } }
END
    run 0 kernmint gen -o kernel short.lua
    expect_in kernel/*.cl "fetched 2 turns before" "the fetches go between them" "b_tiles[4]"
}
