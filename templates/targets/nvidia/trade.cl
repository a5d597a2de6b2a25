// Two neighbouring lanes have a pair of columns in each of two blocks. Each takes both pairs of one block.
static inline float4 ${name}(float4 pairs, bool is_odd) {
    const float2 given = is_odd ? pairs.lo : pairs.hi;
    const float2 taken = (float2)(${swap}(given.x), ${swap}(given.y));
    return is_odd ? (float4)(taken, pairs.hi) : (float4)(pairs.lo, taken);
}
