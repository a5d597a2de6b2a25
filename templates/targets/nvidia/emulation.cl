$ local a, b = name:match "mma_(%w+)_(%w+)$"
$ if name:find "^ptx_copy_async" then
$ local T = wrapper:match "local (%w+) %*to"
static inline void ${name}(local ${T} *to, int beyond, const global void *from, bool exists) {
    to[beyond * 16 / (int)sizeof *to] = exists ? *(const global ${T} *)from : (${T})0;
}
$ elseif name:find "^ptx_read_" then
$ local T = wrapper:match "inline (%w+)"
static inline ${T} ${name}(const global void *from, bool exists, ${T} otherwise) {
    return exists ? *(const global ${T} *)from : otherwise;
}
$ elseif name == "ptx_keep_word" then
static inline uint ${name}(uint word) {
    return word;
}
$ elseif name == "ptx_swap_lanes" then
static inline float ${name}(float value) {
    return intel_sub_group_shuffle(value, get_sub_group_local_id() ^ 1);
}
$ elseif name:find "^ptx_dot" then
$ local left, right = name:match "_(%w+)_(%w+)$"
${host.render("lib/dot.cl", { name = name, a = types.named(left), b = types.named(right), n = "" })}
$ elseif name == "ptx_permute" then
static inline uint ${name}(uint a, uint b, uint picks) {
    return as_uint(shuffle2(as_uchar4(a), as_uchar4(b), convert_uchar4((uint4)picks >> (uint4)(0, 4, 8, 12) & 7)));
}
$ elseif wrapper:find "%(void%)" then
$ -- Copies and products finish at once here, so there is nothing to commit or to wait for, and no policy is read.
static inline void ${name}(void) {}
$ elseif name == "ptx_prefetch" then
static inline void ${name}(const global void *line, bool exists) {}
$ elseif name == "ptx_uniform" then
static inline int ${name}(int value) { return value; }
$ elseif name:find "^ptx_pin" then
static inline void ${name}(void *sum) {}
$ elseif name:find "^ptx_load_matrices" then
static inline uint4 ${name}(const local uint4 *row) {
    const uint lane = get_sub_group_local_id();
    const uint4 own = *row;
    uint loaded[4];
    for (uint matrix = 0; matrix < 4; matrix++) {
        $ if name:find "transposed" then
        ushort even[8], odd[8];
        vstore8(as_ushort8(intel_sub_group_shuffle(own, matrix * 8 + lane % 4 * 2)), 0, even);
        vstore8(as_ushort8(intel_sub_group_shuffle(own, matrix * 8 + lane % 4 * 2 + 1)), 0, odd);
        loaded[matrix] = even[lane / 4] | (uint)odd[lane / 4] << 16;
        $ else
        uint words[4];
        vstore4(intel_sub_group_shuffle(own, matrix * 8 + lane / 4), 0, words);
        loaded[matrix] = words[lane % 4];
        $ end
    }
    return vload4(0, loaded);
}
$ elseif a then
$ local sum = a:find "f" and "float" or "int"
$ local function element(word, data_type, i)
$     if data_type == "tf32" then return ("as_float(%s & 0xffffe000u)"):format(word) end
$     if data_type == "bf16" then return ("as_float((uint)as_ushort2(%s).s%d << 16)"):format(word, i) end
$     if data_type == "f16" then return ("vload_half(%d, (const half *)&%s)"):format(i, word) end
$     return ("as_%schar4(%s).s%d"):format(data_type == "u8" and "u" or "", word, i)
$ end
static inline ${sum} ${name}_dot(uint x, uint y) {
    ${sum} sum = 0;
    $ for i = 0, a == "tf32" and 0 or sum == "float" and 1 or 3 do
    sum += ${element("x", a, i)} * ${element("y", b, i)};
    $ end
    return sum;
}
$ if name:find "wgmma" then
$ local a_bits, b_bits = wrapper:match "a_descriptor = (0x%x+)", wrapper:match "b_descriptor = (0x%x+)"
$ local turns_a, turns_b = wrapper:match "adds, 1, 1, (%d), (%d)"
// One word of k from a row of a swizzled tile, as the descriptor lays it out.
static inline uint ${name}_word(const local uint4 *tiles, uint first, ulong descriptor, bool turns, uint row, uint word) {
    const uint panel = 16 >> (descriptor >> 62), eight_rows = descriptor >> 32 & 0x3fff;
    if (!turns) {
        const uint run = first + row / 8 * eight_rows + row % 8 * panel + word / 4;
        return ((const local uint *)(tiles + (run ^ run / 8 % panel)))[word % 4];
    }
    ushort pair[2];
    for (uint k = 2 * word; k < 2 * word + 2; k++) {
        const uint corner = row / 8 / panel * (descriptor >> 16 & 0x3fff) + k / 8 * eight_rows;
        const uint run = first + corner + k % 8 * panel + row / 8 % panel;
        pair[k % 2] = ((const local ushort *)(tiles + (run ^ run / 8 % panel)))[row % 8];
    }
    return pair[0] | (uint)pair[1] << 16;
}
__attribute__((noinline))
static void ${name}(${sum} *c, ${a_bits and "const local void *a, uint a_run" or "uint4 a"}, const local void *b, uint b_run, bool adds) {
    const uint lane = get_local_id(0) % 32, warp = get_local_id(0) / 32 % 4;
    uint a_words[2][8];
    for (uint word = 0; word < 8; word++) {
        $ if a_bits then
        for (uint row = 0; row < 2; row++)
            a_words[row][word] = ${name}_word(a, a_run, ${a_bits}UL, ${turns_a or 0}, warp * 16 + row * 8 + lane / 4, word);
        $ else
        const uint2 rows = intel_sub_group_shuffle(word < 4 ? a.lo : a.hi, lane / 4 * 4 + word % 4);
        a_words[0][word] = rows.x;
        a_words[1][word] = rows.y;
        $ end
    }
    for (uint i = 0; i < ${wrapper:match "m64n(%d+)"} / 2; i++) {
        const uint n = i / 4 * 8 + lane % 4 * 2 + i % 2;
        ${sum} sum = 0;
        for (uint word = 0; word < 8; word++)
            sum += ${name}_dot(a_words[i / 2 % 2][word], ${name}_word(b, b_run, ${b_bits}UL, ${turns_b or 0}, n, word));
        c[i] = adds ? c[i] + sum : sum;
    }
}
$ else
__attribute__((noinline)) static ${sum}4 ${name}_product(uint4 a, uint2 b) {
    const uint lane = get_sub_group_local_id();
    ${sum}4 sum = 0;
    for (uint word = 0; word < 4; word++) {
        const uint4 rows = intel_sub_group_shuffle(a, lane / 4 * 4 + word);
        const uint2 even = intel_sub_group_shuffle(b, lane % 4 * 8 + word);
        const uint2 odd = intel_sub_group_shuffle(b, lane % 4 * 8 + 4 + word);
        sum.s0 += ${name}_dot(rows.x, even.x) + ${name}_dot(rows.z, even.y);
        sum.s1 += ${name}_dot(rows.x, odd.x) + ${name}_dot(rows.z, odd.y);
        sum.s2 += ${name}_dot(rows.y, even.x) + ${name}_dot(rows.w, even.y);
        sum.s3 += ${name}_dot(rows.y, odd.x) + ${name}_dot(rows.w, odd.y);
    }
    return sum;
}
static inline void ${name}(${sum} *c, uint4 a, uint2 b) {
    vstore4(vload4(0, c) + ${name}_product(a, b), 0, c);
}
$ end
$ elseif name:find "^ptx_pack_b?f16" then
${host.render("lib/convert.cl", { name = name .. "_round", from = "f32", to = name:match "b?f16", n = 2, adds_to_quiet = false })}
static inline uint ${name}(float2 x) {
    return as_uint(${name}_round(x));
}
$ elseif name:find "^ptx_round" then
static inline uint ${name}(float4 x) {
    return as_uint(convert_${name:find "u8" and "u" or ""}char4_sat_rte(x != x ? (float4)0 : x));
}
$ elseif name:find "^ptx_pack" then
static inline uint ${name}(int4 x) {
    return as_uint(convert_${name:find "u8" and "u" or ""}char4_sat(x));
}
$ elseif name == "ptx_multiply_toward_zero" then
static inline float ${name}(float a, float b) {
    const float nearest = a * b;
    const bool is_beyond = isfinite(a) && (isinf(nearest) || fma(fabs(a), fabs(b), -fabs(nearest)) < 0);
    return as_float(as_uint(nearest) - is_beyond);
}
$ else error("no emulation of " .. name) end
