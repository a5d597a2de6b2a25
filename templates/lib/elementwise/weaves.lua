-- Tensors whose innermost rows are shorter than a vector, as with three channels last or blocks of four. Runs follow
-- the next dimension instead. An item reads a stretch of such rows whole, and parts it in registers into one run for
-- each place in a row: a strand. An output's strands are woven together again.
local index = require "lib.index"
local numbers = require "lib.numbers"
local text = require "lib.text"

local weaves = {}

---@class Weave
---@field strands Part the innermost
---@field along Part the next

local MOST_STRANDS, SHORTEST_RUN = 15, 8
local AMPLE_BYTES = 16 -- a run along the rows that has this many is faster than weaving

---@param tensor Tensor
---@return Weave?
local function weave_of(tensor)
    local strands, along = table.unpack(tensor:steps())
    local is_dense = along and strands.stride.value == 1 and along.stride.value == strands.size.value
    local is_woven = is_dense and strands.size.value <= MOST_STRANDS and tensor:block_of(along.dim) == 1
    return is_woven and { strands = strands, along = along } or nil
end

---@param tensor Tensor
---@param weave Weave
---@return boolean
local function has_weave(tensor, weave)
    local own = weave_of(tensor)
    return own ~= nil and own.along.dim == weave.along.dim and own.strands.dim == weave.strands.dim
        and own.strands.size.value == weave.strands.size.value
end

---@param tensor Tensor
---@param weave Weave
---@return boolean whether each strand is consecutive in it
local function has_planes(tensor, weave)
    local inner = tensor:innermost()
    return inner ~= nil and inner.dim == weave.along.dim and inner.stride.value == 1 and tensor:blocks() == ""
end

---@param tensors Tensor[] the output first
---@param weave Weave
---@return boolean
local function suits_all(tensors, weave)
    for _, tensor in ipairs(tensors) do
        if tensor.padded[weave.along.dim] and not (has_weave(tensor, weave) or has_planes(tensor, weave)) then
            return false
        end
    end
    return true
end

---@param work ElementwiseWork
---@param usual_run integer that an item would take otherwise
---@return Weave? weave if there is one that pays
---@return integer? run
function weaves.choose(work, usual_run)
    for _, tensor in ipairs(work.tensors) do
        local weave = weave_of(tensor)
        if weave and suits_all(work.tensors, weave) then
            local run = math.min(work.width, numbers.power_below(weave.along.size.value))
            local is_narrow = usual_run < SHORTEST_RUN and usual_run * tensor.type.size < AMPLE_BYTES
            if run >= SHORTEST_RUN and (work.crossing or is_narrow) then
                return weave, run
            end
        end
    end
end

---@param pack Pack
---@param tensor Tensor
---@param weave Weave
---@param coords Expr[] of the first strand
---@return View view of the vector in the stretch that the kernel's `piece` counts
local function piece_of(pack, tensor, weave, coords)
    local dim, strands = weave.along.dim, weave.strands.size
    local first, place = coords[dim] - pack.index, pack.kernel.names.piece * pack.width + pack.index
    local view = tensor:at(text.with(coords, { [dim] = first }), dim):shifted(place)
    local exists = view.guard & index.less(first * strands + place, weave.along.size * strands)
    return text.with(view, { guard = exists, inside = exists }) -- padding gets its zeros strand by strand
end

---Unweaving takes each element from `strands` times its place, modulo the last place, and weaving from `width` times.
---Compilers shuffle narrow elements well only out of two vectors, so that is done in rounds that double or halve.
---@param pack Pack
---@param tensor Tensor
---@param weave Weave
---@param is_weaving boolean
---@return string statement
local function shuffle(pack, tensor, weave, is_weaving)
    local strands, width = weave.strands.size.value, pack.width
    local env = { T = pack:c_type(tensor.type), n = width, strands = strands, weaves = is_weaving }
    local is_power = numbers.power_below(strands) == strands
    if tensor.type.size < 4 then
        env.factor = is_weaving == is_power and strands * width // 2 or 2
        env.rounds = math.tointeger(math.log(is_power and strands or width, 2))
    else
        env.factor, env.rounds = is_weaving and width or strands, 1
    end
    local name = (is_weaving and "weave_" or "unweave_") .. env.T
    return ("%s(%s_strands);"):format(pack.kernel.program:helper(name, "lib/elementwise/weave.cl", env), tensor.name)
end

---Reads the strands of each woven tensor, and makes room for the output's.
---@param pack Pack
---@param tensors Tensor[] the output first
---@param weave Weave
---@param coords Expr[] of the first strand
---@return Lines
---@return table<Tensor, string> runs at the kernel's `strand`
function weaves.read(pack, tensors, weave, coords)
    local kernel, lines, runs, is_declared = pack.kernel, {}, {}, {}
    for i, tensor in ipairs(tensors) do
        local array, declared = tensor.name .. "_strands", kernel.program.declared[tensor.name]
        runs[tensor] = has_weave(tensor, weave) and array .. "[strand]" or nil
        if runs[tensor] and not is_declared[array] then -- in place, the output is an operand too
            is_declared[array] = true
            table.insert(lines, ("%s %s[%s];"):format(pack:c_type(tensor.type), array, weave.strands.size))
            if i > 1 or declared and declared.role == "inout" then
                local opening = kernel:unrolled("piece", weave.strands.size)
                local read = ("%s[piece] = %s;"):format(array, pack:read(piece_of(pack, tensor, weave, coords)))
                table.insert(lines, { opening, read, kernel:close(), shuffle(pack, tensor, weave, false) })
            end
        end
    end
    return lines, runs
end

---Stores the output's strands, if it is woven.
---@param pack Pack
---@param output Tensor
---@param weave Weave
---@param coords Expr[] of the first strand
---@param is_streamed boolean
---@return Lines
function weaves.write(pack, output, weave, coords, is_streamed)
    if not has_weave(output, weave) then
        return {}
    end
    local weaving, opening = shuffle(pack, output, weave, true), pack.kernel:unrolled("piece", weave.strands.size)
    local view = text.with(piece_of(pack, output, weave, coords), { is_streamed = is_streamed })
    return { weaving, opening, pack:write(view, output.name .. "_strands[piece]", output.type), pack.kernel:close() }
end

return weaves
