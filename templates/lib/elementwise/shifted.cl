// Words from an address that is out of line, cut from the aligned chunks around them.
static inline ${T} ${name}(const global void *p) {
    const uint lead = (size_t)p % 16;
    const global uint4 *aligned = (const global uint4 *)((const global uchar *)p - lead);
    $ for chunk = 0, words // 4 do
    const uint4 chunk${chunk} = aligned[${chunk}];
    $ end
    uint word[] = { ${text.join(text.times(words + 4, function(i) return ("chunk%d.s%d"):format(i // 4, i % 4) end), ", ")} };
    #pragma unroll
    for (int i = 0; i < ${words + 2}; i++) word[i] = lead & 8 ? word[i + 2] : word[i];
    #pragma unroll
    for (int i = 0; i < ${words + 1}; i++) word[i] = lead & 4 ? word[i + 1] : word[i];
    $ if size < 4 then
    #pragma unroll
    for (int i = 0; i < ${words}; i++) word[i] = upsample(word[i + 1], word[i]) >> lead % 4 * 8;
    $ end
    return vload${words}(0, word);
}
