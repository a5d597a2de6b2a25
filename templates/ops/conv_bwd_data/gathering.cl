$ local length, pixels = gathering.chunk, conv:volume "i"
${shared_loop("chunk", thread, tile.threads, gemm.used_m * gathering.spread * TILE_N // length, { unroll = 4, scoped = true })}
    ${let("line", chunk * length // band)}
    ${let("along", chunk * length % band)}
    ${let("pixel", first_m * gathering.spread + line // TILE_N * band + along)}
    ${let("mb", pixel // pixels)}
    ${let("ic", first_n + line % TILE_N)}
    $ local corner = {}
    $ for _, axis in ipairs(conv.axes) do corner["i" .. axis.name] = 0 end
    $ local to = gathering.output:at(kernel, corner):shifted(gathering.has_images and along or pixel % pixels)
    ${skip_unless(to.guard)}
    *(global ${words} *)(${to:address()}) = ((local ${words} *)results)[${pitch == band and chunk or line * (pitch // length) + along // length}];
${close()}
