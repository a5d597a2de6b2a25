$ local copied = gemm.b.deposits and { gemm.a } or streamed
$ local function pass_b_on(arrival)
    ${let("arrived", arrival)}
    ${gemm.b:deposit()}
    ${engine.publish(gemm)}
    ${let("fetched", arrival + 1)}
    ${fetch({ gemm.b }, index.of(0))}
$ end
// A tile is fetched ${tile.ahead == 1 and "one turn" or tile.ahead .. " turns"} before it is multiplied.
${unrolled("fetched", tile.ahead, true)}
    ${fetch(copied)}
    ${engine.commit(gemm)}
${close()}
$ if gemm.b.deposits then
// B waits a turn in registers instead, and is deposited in local memory the turn before it is multiplied.
${unrolled("fetched", 1, true)}
    ${fetch { gemm.b }}
${close()}
{
    $ pass_b_on(index.of(0))
}
$ end
${loop("step", 0, steps)}
    ${engine.wait(gemm)}
    ${engine.begin_products(gemm)}
    // Starting a product holds up a warp until the last is under way, so the fetches go between them.
    ${unrolled("slice", tile.slices, true)}
        ${engine.multiply_slice(gemm, slice)}
        ${let("fetched", step + tile.ahead)}
        ${fetch(copied, slice)}
        $ if gemm.b.deposits then
        ${when(index.equal(slice, 0))}
            $ pass_b_on(step + 1)
        ${close()}
        $ end
    ${close()}
    ${engine.commit_products(gemm)}
    $ local foresight = gemm:choose_foresight()
    $ if foresight > 0 then
    // One turn is too short for memory to answer, so later tiles are asked into the cache.
    ${let("fetched", step + tile.ahead + foresight)}
    ${fetch({ gemm.a:by_lines(), gemm.b:by_lines() }, index.of(0))}
    $ end
    ${engine.commit(gemm)}
    ${sum_rows and sum_rows() or ""}
    ${engine.end_turn(gemm)}
${close()}
