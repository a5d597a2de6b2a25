# The kernels in this folder are right, and owe nothing to the templates. Tests plant faults in copies of them.

# plant KERNEL [OLD NEW]...: copies KERNEL.cl and KERNEL.json here, with each OLD in them replaced by its NEW.
plant() {
    local kernel=$1 source manifest
    source=$(<"$ROOT/tests/cli/kernels/$kernel.cl")
    manifest=$(<"$ROOT/tests/cli/kernels/$kernel.json")
    for ((; $# >= 3; )); do
        [[ $source$manifest == *"$2"* ]] || fail "$kernel lacks: $2"
        source=${source//"$2"/"$3"}
        manifest=${manifest//"$2"/"$3"}
        shift 2
    done
    echo "$source" >"$kernel.cl"
    echo "$manifest" >"$kernel.json"
}

# caught KERNEL OLD NEW TEXT...: verify fails the kernel with that fault, and says each TEXT.
caught() {
    need_device portable
    plant "$1" "$2" "$3"
    run 1 kernmint verify "$1.json"
    expect_out "${@:4}"
}

# field NAME: that field of each JSON line of the last run, on one line.
field() {
    sed -E "s/.*\"$1\": \"?([^\",}]*).*/\1/" "$OUT" | xargs
}
