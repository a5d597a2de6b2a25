$ local function commit()
    ${engine.commit and engine.commit(gemm) or ""}
$ end
$ local function when_due(statements)
    ${when(index.at_least(fetched, tile.ahead))}
        ${let("step", fetched - tile.ahead, { hi = steps.hi - 1 })}
        ${statements(gemm)}
    ${close()}
$ end
$ if tile.deposits then
// A tile is fetched into registers, deposited in local memory one turn later, and multiplied the turn after.
$ else
// A tile is fetched ${tile.ahead == 1 and "one turn" or tile.ahead .. " turns"} before it is multiplied.
$ end
${loop("fetched", 0, steps + tile.ahead)}
    ${engine.wait(gemm)}
    $ if not tile.fetches_first then when_due(engine.multiply) end
    $ if tile.deposits then
    ${when(index.at_least(fetched, 1) & index.less(fetched, steps + 1))}
        ${let("arrived", fetched - 1)}
        ${gemm.a:deposit()}
        ${gemm.b:deposit()}
    ${close()}
    $ commit()
    $ end
    ${fetch(streamed)}
    $ if not tile.deposits then commit() end
    $ if tile.fetches_first then when_due(engine.multiply) end
    $ if sum_rows then when_due(sum_rows) end
    ${engine.end_turn and engine.end_turn(gemm) or ""}
${close()}
