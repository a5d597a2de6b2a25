$ if wrapper == "use_hopper" then
// The driver compiles for plain sm_90, which lacks wgmma, unless the PTX itself says otherwise.
static inline void ${name}(void) {
    __asm__ volatile(".target sm_90a");
}
$ elseif wrapper == "show_tiles_to_tensor_cores" then
static inline void ${name}(void) {
    __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory");
}
$ elseif wrapper == "begin_products" then
static inline void ${name}(void) {
    __asm__ volatile("wgmma.fence.sync.aligned;" ::: "memory");
}
$ elseif wrapper == "commit_products" then
static inline void ${name}(void) {
    __asm__ volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}
$ elseif wrapper == "wait_for_products" then
static inline void ${name}(void) {
    __asm__ volatile("wgmma.wait_group.sync.aligned ${pending};" ::: "memory");
}
$ elseif wrapper == "uniform" then
// Shows the compiler that a whole warp has this value, so that descriptors are computed once for the warp.
static inline int ${name}(int value) {
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(value));
    return value;
}
$ elseif wrapper == "pin" then
// Keeps the compiler from moving a use of a sum in among the products.
static inline void ${name}(${suffix:sub(2)} *sum) {
    __asm__ volatile("" : "+${suffix == "_int" and "r" or "f"}"(*sum) :: "memory");
}
$ elseif wrapper == "wgmma" then
$ local is_float, count = a.type.is_float, n // 2
$ local function rows_of_eight(format)
$     local rows = {}
$     for i = 0, count - 1 do
$         local separator = i == count - 1 and "" or i % 8 == 7 and "," or ", "
$         rows[i // 8 + 1] = (rows[i // 8 + 1] or "") .. format:format(i) .. separator
$     end
$     return rows
$ end
$ local function transposing(operand) return operand.is_k_major and ", 0" or ", 1" end
$ local tiles = (has_fragments or a.is_k_major ~= b.is_k_major) and "B's tile" or "both tiles"
// Starts a 64 x ${k} by ${k} x ${n} product, with k ${b.is_k_major and "along" or "down"} the rows of ${tiles}.
static inline void ${name}(${is_float and "float" or "int"} *c, ${has_fragments and "uint4 a" or "const local void *a, uint a_run"}, const local void *b, uint b_run, bool adds) {
    // A descriptor has the swizzle, the strides and the address, all in 16-byte runs. The swizzle goes by the address.
    $ if not has_fragments then
    const ulong a_descriptor = ${("0x%xUL"):format(descriptor_bits(a))} | (uint)((uint)(size_t)a / 16 % 0x4000 + a_run);
    $ end
    const ulong b_descriptor = ${("0x%xUL"):format(descriptor_bits(b))} | (uint)((uint)(size_t)b / 16 % 0x4000 + b_run);
    __asm__ volatile("{ .reg .pred adds; setp.ne.b32 adds, %${count + 1}, 0;"
        "wgmma.mma_async.sync.aligned.m64n${n}k${k}.${is_float and "f32" or "s32"}.${operand_types} {"
        $ for _, row in ipairs(rows_of_eight "%%%d") do
        "${row}"
        $ end
        $ local from_a = has_fragments and ("{%%%d, %%%d, %%%d, %%%d}"):format(count + 2, count + 3, count + 4, count + 5) or "%" .. count + 2
        $ local transposes = a.type.size == 2 and (has_fragments and "" or transposing(a)) .. transposing(b) or ""
        "}, ${from_a}, %${count}, adds${is_float and ", 1, 1" or ""}${transposes}; }"
        $ for i, row in ipairs(rows_of_eight(is_float and '"+f"(c[%d])' or '"+r"(c[%d])')) do
        ${i == 1 and ": " or ""}${row}
        $ end
        : "l"(b_descriptor), "r"((int)adds), ${has_fragments and '"r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w)' or '"l"(a_descriptor)'});
}
$ else error("no wrapper " .. wrapper) end
