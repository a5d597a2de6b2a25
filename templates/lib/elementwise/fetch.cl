$ local tensor, stretches, pack = held.tensor, held.stretches, held.pack
$ local name, T, width = tensor.name, tensor.type.c, pack.width
// ${name} is read in its own order, and waits in local memory.
$ if held.word > 1 then
local uint ${name}_words[${held.count // held.word}] __attribute__((aligned(16)));
local ${T} *${name}_tile = (local ${T} *)${name}_words;
$ else
local ${T} ${name}_tile[${held.count}] __attribute__((aligned(16)));
$ end
${let(name .. "_origin", held.steps_back and tensor:at(tile.corner).offset % width or 0)}
$ local whole = tensor.count.value % width > 0 and tensor.count // width * width
$ if whole then
// The buffer ends within a word, which stands in for any that cannot be read.
const uint ${name}_end = as_uint(${pack:read(View.new(tensor, whole + pack.index, index.less(whole + pack.index, tensor.count), index.TRUE))});
$ end
$ local start
$ local function each_run()
$     return tile:each_run(held.runs, stretches.count, held.steps_back and width or 1)
$ end
$ local function name_place()
    $ start = stretches:start_of(stretch)
    ${let("lead", held.steps_back and tile:offset_of(tensor, start) % width or 0)}
    ${let("place", run * width - lead)}
$ end
$ -- The reads have a loop of their own with no branch, so that all are under way at once.
$ local opening, has_run, passes = each_run()
${held.word > 1 and types.vector("uint", width // held.word) or pack:c_type(tensor.type)} ${name}_runs[${passes}];
${opening}
    $ name_place()
    ${tile:name_offset(tile:offset_of(tensor, start) - (tensor:at(tile.halo).offset - tensor.base) + place, width)}
    $ local exists, before, left = stretches:locate(tile.corner, start)
    $ exists = has_run & exists & index.at_least(before + place, held.is_raw and 1 - width or 0) & index.less(place, left)
    $ local view = View.new(tensor, offset + pack.index, whole and exists & index.less(offset, whole) or exists, index.TRUE)
    $ view.advice = advice
    ${name}_runs[${pass}] = ${held.word > 1 and pack:read_words(view, whole and name .. "_end") or pack:read(view)};
${close()}
$ if held:lacks_padding() then
// Padding that ${name} lacks is read from the tile too, and dropped later. There is time to clear it while memory answers.
${shared_loop("chunk", thread, kernel.group_size, held.count * tensor.type.size // 16, { unroll = true, scoped = true })}
    ((local uint4 *)${name}_tile)[${chunk}] = (uint4)0;
${close()}
barrier(CLK_LOCAL_MEM_FENCE);
$ end
${(each_run())}
    ${skip_unless(has_run)}
    $ name_place()
    $ for i = 0, width // held.word - 1 do
    $ local to = kernel.names[name .. "_origin"] + held:place_along(start, place + i * held.word)
    ${held:at(to, held.word)} = ${name}_runs[${pass}]${width > held.word and (".s%x"):format(i) or ""};
    $ end
${close()}
