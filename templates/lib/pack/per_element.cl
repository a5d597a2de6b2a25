static inline ${result} ${name}(${parameters}) {
    $ if is_whole then
    if (${is_whole}) ${returns and give(whole) or whole}
    $ end
    ${type.c} values[${width}];
    $ if takes_value then
    vstore${width}(value, 0, values);
    $ end
    #pragma unroll
    for (int element = 0; element < ${width}; element++) {
        ${each}
    }
    $ if returns then
    ${give(("vload%d(0, values)"):format(width))}
    $ end
}
