$ local copied, foresight = gemm.b.deposits and { gemm.a } or streamed, gemm:choose_foresight()
$ local function pass_b_on(arrival)
    ${let("arrived", arrival)}
    ${gemm.b:deposit()}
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
    ${engine.publish(gemm)}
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
        $ -- The compiler puts loads off until late in a turn, unless they are in a branch or were foreseen.
        ${when(index.equal(slice, 0) & (foresight < 2 and index.less(step + 1, steps) or index.TRUE))}
            $ pass_b_on(step + 1)
        ${close()}
        $ end
    ${close()}
    ${engine.commit_products(gemm)}
    ${gemm.b.deposits and engine.publish(gemm) or ""}
    $ if foresight > 0 then
    // One turn is too short for memory to answer, so later tiles are asked into the cache.
    ${let("fetched", step + tile.ahead + foresight)}
    ${fetch({ gemm.a:by_lines(), gemm.b:by_lines() }, index.of(0))}
    $ end
    ${engine.commit(gemm)}
    ${sum_rows and sum_rows() or ""}
    ${engine.end_turn and engine.end_turn(gemm) or ""}
${close()}
