$ if wrapper == "copy_async" then
// Starts copying ${bytes} bytes to local memory, or zeros where the source does not exist${is_cached and ", by way of L1" or ""}.
// They go `beyond` runs of 16 bytes past `to`. Added out here, each such constant would take a register.
$ if reads_on then
// L2 also fetches what the next step will want of the same plane.
$ end
static inline void ${name}(local ${T} *to, int beyond, const global void *from, bool exists) {
    __asm__ volatile("{ .reg .b32 to; add.s32 to, %0, %1;"
        "cp.async.${is_cached and "ca" or "cg"}.shared.global${reads_on and ".L2::256B" or ""} [to], [%2], ${bytes}, %3; }"
        :: "r"((uint)(size_t)to), "r"(beyond * 16), "l"(from), "r"(exists ? ${bytes} : 0) : "memory");
}
$ elseif wrapper == "prefetch" then
static inline void ${name}(const global void *line, bool exists) {
    __asm__ volatile("{ .reg .pred exists; setp.ne.b32 exists, %1, 0; @exists prefetch.global.L2 [%0]; }" :: "l"(line), "r"((int)exists));
}
$ elseif wrapper == "commit_copies" then
static inline void ${name}(void) {
    __asm__ volatile("cp.async.commit_group;" ::: "memory");
}
$ elseif wrapper == "wait_until_pending" then
static inline void ${name}(void) {
    __asm__ volatile("cp.async.wait_group ${pending};" ::: "memory");
}
$ elseif wrapper == "load_matrices" then
// Loads four 8 x 8 matrices of 16-bit pairs${suffix == "" and "" or ", transposed"}. Each lane points to one row.
static inline uint4 ${name}(const local uint4 *row) {
    uint x, y, z, w;
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4${suffix == "" and "" or ".trans"}.shared.b16 {%0, %1, %2, %3}, [%4];"
        : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "r"((uint)(size_t)row) : "memory");
    return (uint4)(x, y, z, w);
}
$ elseif wrapper == "mma" then
$ local sum, r = is_float and "f32" or "s32", is_float and "f" or "r"
// Adds a 16 x ${k} by ${k} x 8 product on the tensor cores.
static inline void ${name}(${is_float and "float" or "int"} *c, uint4 a, uint2 b) {
    __asm__ volatile("mma.sync.aligned.m16n8k${k}.row.col.${sum}.${a}.${b}.${sum} "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+${r}"(c[0]), "+${r}"(c[1]), "+${r}"(c[2]), "+${r}"(c[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
}
$ elseif wrapper == "swap_lanes" then
// Each even lane and the next get each other's value.
static inline float ${name}(float value) {
    __asm__ volatile("shfl.sync.bfly.b32 %0, %0, 1, 31, -1;" : "+f"(value));
    return value;
}
$ elseif wrapper == "evict_first" then
// The policy under which a line is the first that L2 gives up.
static inline ulong ${name}(void) {
    ulong policy;
    __asm__("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
    return policy;
}
$ elseif wrapper == "read" then
$ if not policy then
// L2 also fetches the line beside this one.
$ end
$ local function each_word(format) return text.join(text.times(words, function(i) return format:format(i) end), ", ") end
static inline ${T} ${name}(const global void *from, bool exists, ${T} otherwise) {
    uint word[] = { ${words > 1 and each_word "otherwise.s%d" or "otherwise"} };
    __asm__("{ .reg .pred exists; setp.ne.b32 exists, %${words + 1}, 0;"
        "@exists ld.global.nc.L2::${policy and "cache_hint" or "256B"}${words > 1 and ".v" .. words or ""}.b32 {${each_word "%%%d"}}, [%${words}]${policy and ", %" .. words + 2 or ""}; }"
        : ${each_word '"+r"(word[%d])'} : "l"(from), "r"((int)exists)${policy and (', "l"(%s())'):format(policy) or ""});
    return (${T})(${each_word "word[%d]"});
}
$ elseif wrapper == "keep_word" then
// Hides what a word was made of. Otherwise the compiler stores four elements at a time, which is parts of sectors.
static inline uint ${name}(uint word) {
    __asm__("" : "+r"(word));
    return word;
}
$ elseif wrapper == "multiply_toward_zero" then
static inline float ${name}(float a, float b) {
    float product;
    __asm__("mul.rz.f32 %0, %1, %2;" : "=f"(product) : "f"(a), "f"(b));
    return product;
}
$ elseif wrapper == "pack" and to:find "f" then
// Rounds two floats to nearest even ${to}, in one word.
static inline uint ${name}(float2 x) {
    uint word;
    __asm__("cvt.rn.${to}x2.f32 %0, %1, %2;" : "=r"(word) : "f"(x.s1), "f"(x.s0));
    return word;
}
$ elseif wrapper == "pack" then
// Saturates four integers to ${to}, in one word.
static inline uint ${name}(int4 x) {
    uint high, word;
    __asm__("cvt.pack.sat.${to}.s32.b32 %0, %1, %2, 0;" : "=r"(high) : "r"(x.s3), "r"(x.s2));
    __asm__("cvt.pack.sat.${to}.s32.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(x.s1), "r"(x.s0), "r"(high));
    return word;
}
$ elseif wrapper == "round" then
// Rounds four floats to nearest even and saturates them to ${to}, in one word. Written together, it is two instructions.
static inline uint ${name}(float4 x) {
    uint word;
    __asm__("{ .reg .s32 a, b, c, d;"
        "cvt.rni.s32.f32 a, %1; cvt.rni.s32.f32 b, %2; cvt.rni.s32.f32 c, %3; cvt.rni.s32.f32 d, %4;"
        "cvt.pack.sat.${to}.s32.b32 c, d, c, 0; cvt.pack.sat.${to}.s32.b32 %0, b, a, c; }"
        : "=r"(word) : "f"(x.s0), "f"(x.s1), "f"(x.s2), "f"(x.s3));
    return word;
}
$ elseif wrapper == "atomic_add" then
static inline void ${name}(global float *sum, float addend) {
    __asm__ volatile("red.global.add.f32 [%0], %1;" :: "l"(sum), "f"(addend) : "memory");
}
$ elseif wrapper == "dot" then
// Adds the four products of a word of ${a} and a word of ${b}.
static inline int ${name}(uint a, uint b, int sum) {
    __asm__("dp4a.${a:sub(1, 1)}32.${b:sub(1, 1)}32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}
$ elseif wrapper == "permute" then
// Each hex digit of `picks` chooses one of the eight bytes of a and b.
static inline uint ${name}(uint a, uint b, uint picks) {
    uint word;
    __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(a), "r"(b), "r"(picks));
    return word;
}
$ else error("no wrapper " .. wrapper) end
