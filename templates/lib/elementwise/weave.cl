$ local function picks(run)
$     local list, last = {}, strands * n - 1
$     for i = run * n, run * n + n - 1 do
$         local from = i == last and last or i * factor % last
$         list[#list + 1] = ("%s.s%x"):format(string.char(97 + from // n), from % n)
$     end
$     return table.concat(list, ", ")
$ end
$ if weaves then
// From one run for each of ${strands} strands to the order in memory, where the strands take turns.
$ else
// From the order in memory, where ${strands} strands take turns, to one run for each.
$ end
static inline void ${name}(${T} *runs) {
    $ if rounds > 1 then
    #pragma unroll
    for (int round = 0; round < ${rounds}; round++) {
    $ end
    $ for run = 0, strands - 1 do
    const ${T} ${string.char(97 + run)} = runs[${run}];
    $ end
    $ for run = 0, strands - 1 do
    runs[${run}] = (${T})(${picks(run)});
    $ end
    $ if rounds > 1 then
    }
    $ end
}
