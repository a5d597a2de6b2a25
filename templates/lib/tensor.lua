-- A tensor's layout as a list of parts, from which all addresses come.
local View = require "lib.view"
local index = require "lib.index"
local parse_tag = require("front.tag").parse
local text = require "lib.text"

---One digit of one coordinate.
---@class Part
---@field dim integer
---@field size Expr
---@field unit integer what one step adds to the coordinate
---@field stride Expr what one step adds to the offset
---@field is_block? boolean an inner block, rather than the coordinate's leading digit

---@class Shape
---@field dims Expr[]
---@field labels string[] names for the coordinates

---@class Tensor: Shape
---@field name string
---@field type DataType
---@field tag? string absent for a view
---@field parts Part[] outermost first
---@field padded (Expr|false)[] false where the tensor is broadcast
---@field advice? Advice for reading it
---@field base Expr
---@field count Expr elements in the buffer
local Tensor = {}
Tensor.__index = Tensor

---@param name string
---@param data_type DataType
---@param shape Shape
---@param tag string in letter form
---@return Tensor
function Tensor.dense(name, data_type, shape, tag)
    local layout = parse_tag(tag)
    local parts, units, padded, stride = {}, {}, {}, index.of(1)
    local function prepend(dim, size, is_block)
        local unit = units[dim] or 1
        table.insert(parts, 1, { dim = dim, size = size, unit = unit, stride = stride, is_block = is_block })
        stride = size * stride
        return unit
    end
    for i = #layout.blocks, 1, -1 do
        local block = layout.blocks[i]
        units[block.dim] = prepend(block.dim, index.of(block.size), true) * block.size
    end
    for i = #layout.order, 1, -1 do
        local dim = layout.order[i]
        local size, unit = shape.dims[dim], units[dim] or 1
        prepend(dim, unit == 1 and size or index.ceil_div(size, unit))
        padded[dim] = index.round_up(size, unit)
    end
    return setmetatable({
        name = name,
        type = data_type,
        dims = shape.dims,
        labels = shape.labels,
        tag = tag,
        parts = parts,
        padded = padded,
        base = index.of(0),
        count = stride,
    }, Tensor)
end

---A view into a larger buffer.
---@param name string
---@param data_type DataType
---@param shape Shape
---@param strides Expr[]
---@param base Expr
---@return Tensor
function Tensor.strided(name, data_type, shape, strides, base)
    local count, parts = base + 1, {}
    for dim, size in ipairs(shape.dims) do
        parts[dim] = { dim = dim, size = size, unit = 1, stride = strides[dim] }
        count = count + (size - 1) * strides[dim]
    end
    table.sort(parts, function(a, b)
        return a.stride.value > b.stride.value or (a.stride.value == b.stride.value and a.dim < b.dim)
    end)
    return setmetatable({
        name = name,
        type = data_type,
        dims = shape.dims,
        labels = shape.labels,
        parts = parts,
        padded = shape.dims,
        base = base,
        count = index.product(shape.dims).value == 0 and index.of(0) or count,
    }, Tensor)
end

---@param coords Index[]
---@param unchecked? integer a dimension whose bounds the caller sees to
---@return View
function Tensor:at(coords, unchecked)
    local offset, guard, inside = index.of(0), index.TRUE, index.TRUE
    for _, part in ipairs(self.parts) do
        local digit = index.of(coords[part.dim]) // part.unit
        -- A part with one step has no say in alignment, so it must not move even a place that does not exist.
        offset = offset + (part.size.value == 1 and 0 or part.is_block and digit % part.size or digit) * part.stride
    end
    for dim, padded in ipairs(self.padded) do
        if padded and dim ~= unchecked then
            local exists = index.within(coords[dim], padded)
            guard = guard & exists
            inside = inside & (padded == self.dims[dim] and exists or index.within(coords[dim], self.dims[dim]))
        end
    end
    return View.new(self, index.reassemble(offset) + self.base, guard, inside)
end

---This tensor, taking the coordinates of one that is larger where this one has size 1.
---@param shape Shape
---@return Tensor
function Tensor:broadcast_to(shape)
    local parts, padded = {}, {}
    for dim, size in ipairs(self.dims) do
        padded[dim] = size.value == shape.dims[dim].value and self.padded[dim]
    end
    for _, part in ipairs(self.parts) do
        parts[#parts + 1] = padded[part.dim] and part or nil
    end
    return text.with(self, { dims = shape.dims, parts = parts, padded = padded })
end

---@return Tensor tensor whose lines the caches give up first, on targets that can ask for that
function Tensor:transient()
    return text.with(self, { advice = "once" })
end

---A view of every `step`-th element along a dimension without blocks.
---@param dim integer
---@param step Expr
---@param size Expr
---@return Tensor
function Tensor:sampled(dim, step, size)
    local parts = text.map(self.parts, function(part)
        return part.dim == dim and text.with(part, { size = size, stride = part.stride * step }) or part
    end)
    local dims, padded = text.with(self.dims, { [dim] = size }), text.with(self.padded, { [dim] = size })
    local view = text.with(self, { parts = parts, dims = dims, padded = padded })
    view.tag = nil
    return view
end

---@param dim integer
---@return integer elements of `dim` in one block; 1 where it has no blocks
function Tensor:block_of(dim)
    for _, part in ipairs(self.parts) do
        if part.dim == dim then
            return part.unit
        end
    end
    return 1
end

---@param output Tensor
---@return boolean whether it is broadcast so little that it weighs as the output does
function Tensor:is_large_beside(output)
    return self.count.value * 4 >= output.count.value
end

---@return Part[] parts that have several steps, innermost first
function Tensor:steps()
    local parts = {}
    for i = #self.parts, 1, -1 do
        parts[#parts + 1] = self.parts[i].size.value > 1 and self.parts[i] or nil
    end
    return parts
end

---@return Part? part the innermost with more than one step
function Tensor:innermost()
    return self:steps()[1]
end

---Whether each aligned run of `length` coordinates of `dim` is whole, consecutive and aligned in memory.
---@param dim integer
---@param length integer
---@return boolean
function Tensor:has_runs(dim, length)
    if length == 1 then
        return true
    end
    local inner = self:innermost()
    if not inner or inner.dim ~= dim or inner.stride.value ~= 1 or inner.size.value % length ~= 0 then
        return false
    end
    for _, part in ipairs(self.parts) do
        if part ~= inner and part.size.value > 1 and part.stride.value % length ~= 0 then
            return false
        end
    end
    return self.base.value % length == 0
end

---@param dim integer
---@param most integer a power of two
---@return integer length of the longest such runs, up to `most`
function Tensor:longest_run(dim, most)
    while not self:has_runs(dim, most) do
        most = most // 2
    end
    return most
end

---@param dim? integer any dimension by default
---@return boolean
function Tensor:is_padded(dim)
    for d, padded in ipairs(self.padded) do
        if (dim or d) == d and padded and padded.value ~= self.dims[d].value then
            return true
        end
    end
    return false
end

---@return string blocks as a tag writes them, such as "16a16b"
function Tensor:blocks()
    return (self.tag or ""):match "%d.*" or ""
end

---@return boolean whether it is dense and has no blocks
function Tensor:is_plain()
    return self.tag ~= nil and self:blocks() == ""
end

---@return string tag the order of the dimensions, without blocks
function Tensor:order()
    return text.join(
        text.map(self.parts, function(part)
            return not part.is_block and string.char(96 + part.dim)
        end),
        ""
    )
end

---Whether equal coordinates have equal offsets in both.
---@param other Tensor
---@return boolean
function Tensor:is_laid_out_like(other)
    local function signature(tensor)
        return text.join(
            text.map(tensor.parts, function(part)
                return part.size.value > 1 and ("%d:%d:%d"):format(part.dim, part.size.value, part.stride.value)
            end),
            " "
        )
    end
    return self.base.value == other.base.value and signature(self) == signature(other)
end

return Tensor
