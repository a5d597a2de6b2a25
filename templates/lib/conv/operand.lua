-- One tensor of a convolution, addressed through a kernel's variables. Where a variant cannot use the layout that
-- the spec names, an extra launch copies the tensor to or from scratch in one that it can.
local elementwise = require "lib.elementwise"
local index = require "lib.index"
local numbers = require "lib.numbers"
local resolve_tag = require("front.tag").resolve
local text = require "lib.text"

---@class Operand
---@field conv Conv
---@field side "i"|"o"|"k" activations before or after the convolution, or weights
---@field tensor Tensor
---@field unbundled? Conv for weights that are stored by group but addressed by bundle
local Operand = {}
Operand.__index = Operand

---@param conv Conv
---@param side "i"|"o"|"k"
---@param splits_groups? boolean
---@return DigitSpec[] dims the name and size of each
local function dimensions(conv, side, splits_groups)
    local leading
    if side == "k" then
        local ic, oc = { "ic", conv.IC }, { "oc", conv.OC }
        leading =
            text.concat(conv.is_grouped and { { "g", conv.G } } or {}, conv.is_transposed and { ic, oc } or { oc, ic })
    else
        local channels = side == "i" and conv.IC or conv.OC
        leading = splits_groups and { { "mb", conv.MB }, { "g", conv.G }, { side .. "c", channels } }
            or { { "mb", conv.MB }, { "c", conv.G * channels } }
    end
    return text.concat(leading, conv:digits(side))
end

---@param dims DigitSpec[]
---@return Shape
local function shape_of(dims)
    return {
        labels = text.map(dims, function(dim)
            return dim[1]
        end),
        dims = text.map(dims, function(dim)
            return dim[2]
        end),
    }
end

---@param conv Conv
---@param name string
---@param side "i"|"o"|"k"
---@param pattern string the layout if the spec names none; see `Conv:tag`
---@return Operand
function Operand.bind(conv, name, side, pattern)
    local unbundled = side == "k" and conv.unbundled or nil
    local tensor = conv.program:tensor(name, shape_of(dimensions(unbundled or conv, side)), conv:tag(pattern))
    if not conv.program.declared[name].tag and tensor.tag then
        conv.program:require_little_padding(tensor)
    end
    return setmetatable({ conv = conv, side = side, tensor = tensor, unbundled = unbundled }, Operand)
end

---A tensor that is bound already, addressed by the problem's own groups.
---@param conv Conv
---@param name string
---@param side "i"|"o"|"k"
---@return Operand
function Operand.as_given(conv, name, side)
    return setmetatable({ conv = conv.unbundled or conv, side = side, tensor = conv.program.tensors[name] }, Operand)
end

---@param tensor Tensor of the same shape
---@return Operand
function Operand:stored_in(tensor)
    return text.with(self, { tensor = tensor })
end

---@return Expr channels in one group
function Operand:channels()
    return self.side == "i" and self.conv.IC or self.conv.OC
end

---@param label string
---@return integer dim
function Operand:dim(label)
    for dim, own in ipairs(self.tensor.labels) do
        if own == label then
            return dim
        end
    end
    error("no dimension " .. label)
end

---@param kernel Kernel
---@param changes? table<string, Index> coordinates to use in place of the kernel's variables
---@return Expr[] coords
---@return Condition in_group
function Operand:coords(kernel, changes)
    local function named(name)
        return index.of(changes and changes[name] or kernel.names[name] or error("no coordinate " .. name))
    end
    local in_group, groups = index.TRUE, self.unbundled
    if groups then
        local ic, oc, bundle = named "ic", named "oc", self.conv
        in_group = index.equal(ic // groups.IC - oc // groups.OC, 0) & index.less(oc, bundle.OC)
        local g = named "g" * (bundle.OC // groups.OC) + oc // groups.OC
        changes = text.with(changes or {}, { g = g, ic = ic % groups.IC, oc = oc % groups.OC })
    end
    local coords = text.map(self.tensor.labels, function(label)
        if label ~= "c" then
            return named(label)
        end
        local channel = named(self.side .. "c")
        if self.conv.G.value > 1 then
            in_group = index.less(channel, self:channels())
        end
        return named "g" * self:channels() + channel
    end)
    return coords, in_group
end

---@param kernel Kernel
---@param changes? table<string, Index> coordinates to use in place of the kernel's variables
---@return View
function Operand:at(kernel, changes)
    local coords, in_group = self:coords(kernel, changes)
    local g = index.of(changes and changes.g or kernel.names.g)
    local channel_is_checked = self.side ~= "k" and not in_group.always and g.hi < self.conv.G.value
    return self.tensor:at(coords, channel_is_checked and 2 or nil):only_if(in_group)
end

---Gives a kernel the variables of an elementwise site on this tensor.
---@param site Site
---@return string declarations
function Operand:name_site(site)
    local kernel, lines = site.kernel, {}
    kernel.names.g = index.of(0)
    for dim, label in ipairs(self.tensor.labels) do
        local coord = site.coords[dim]
        kernel.names[label] = coord
        if label == "c" and self.conv.G.value == 1 then
            kernel.names[self.side .. "c"] = coord
        elseif label == "c" and self:channels().value == 1 then
            kernel.names.g, kernel.names[self.side .. "c"] = coord, index.of(0)
        elseif label == "c" then
            lines = { kernel:digits(coord, { { "g", self.conv.G }, { self.side .. "c", self:channels() } }) }
        end
    end
    return text.join(lines)
end

---@param pattern string
---@param data_type? DataType
---@return Operand copy in scratch, made by a launch
function Operand:repacked(pattern, data_type)
    local program, tensor = self.conv.program, self.tensor
    local copy =
        program:scratch_tensor("packed_" .. tensor.name, data_type or tensor.type, tensor, self.conv:tag(pattern))
    local summary = ("Copies %s into the layout %s, as %s."):format(tensor.name, copy.tag, copy.type.name)
    elementwise.copy(program, tensor, copy, "pack_" .. tensor.name, summary)
    return self:stored_in(copy)
end

---@param pattern string
---@param data_type DataType
---@return Operand operand this, or a copy, with exactly that layout and type
function Operand:in_layout(pattern, data_type)
    local tensor = self.tensor
    local matches = tensor.tag == resolve_tag(self.conv:tag(pattern), #tensor.dims) and tensor.type == data_type
    return matches and self or self:repacked(pattern, data_type)
end

---A copy in scratch of another shape, with zeros where this has no element.
---@param shape Shape
---@param tag string
---@param data_type DataType
---@param summary string
---@return Operand
function Operand:expanded(shape, tag, data_type, summary)
    local program, name = self.conv.program, self.tensor.name
    local tensor = program:scratch_tensor("packed_" .. name, data_type, shape, tag)
    local copy = setmetatable({ conv = self.conv, side = self.side, tensor = tensor }, Operand)
    elementwise.launch(program, {
        suffix = "pack_" .. name,
        summary = summary:format(name),
        is_preparation = program.declared[name] ~= nil,
        output = tensor,
        one_dim = true,
        compute = function(site)
            return { copy:name_site(site), site.pack:load("value", self:at(site.kernel)) }, "value", self.tensor.type
        end,
    })
    return copy
end

---@param pattern string
---@param data_type DataType
---@return Operand weights of whole bundles, with zeros between different groups' channels
function Operand:block_diagonal(pattern, data_type)
    local shape, summary = shape_of(dimensions(self.conv, "k")), "Copies %s onto the diagonal of each bundle of groups."
    return self:expanded(shape, self.conv:tag(pattern), data_type, summary)
end

---Whether these activations have several channels, which are not what is consecutive in memory.
---@return boolean
function Operand:is_planar()
    local inner = self.tensor:innermost()
    return inner ~= nil and inner.dim ~= 2 and self.tensor.dims[2].value > 1
end

---@return integer bytes from one of these activations to the next in its row
function Operand:pixel_pitch()
    local pitch = 0
    for _, part in ipairs(self.tensor.parts) do
        pitch = part.dim == #self.tensor.dims and part.stride.value * self.tensor.type.size or pitch
    end
    return pitch
end

---@return integer bytes that divide where each plane starts; or, if there are none, where a group's channels do
function Operand:row_alignment()
    local tensor, is_activations = self.tensor, self.side ~= "k"
    if is_activations and self:is_planar() then
        return self:consecutive_pixels() * tensor.type.size
    end
    local steps, count = tensor:steps(), 1
    for _, part in ipairs(steps) do
        count = part.dim == steps[1].dim and part.stride.value == count and count * part.size.value or count
    end
    local has_groups = is_activations and self.conv.G.value > 1
    return (has_groups and numbers.gcd(count, self:channels().value) or count) * tensor.type.size
end

---Whether each row of these activations is one aligned stretch of pixels, and each pixel one of channels.
---@return boolean
function Operand:has_dense_rows()
    local tensor = self.tensor
    local channels, inner = tensor.padded[2].value, tensor:innermost()
    local is_whole = channels == 1 or inner ~= nil and inner.dim == 2 and inner.size.value == channels
    local has_no_gaps = self:pixel_pitch() == channels * tensor.type.size and tensor:block_of(#tensor.dims) == 1
    return tensor.tag ~= nil and is_whole and has_no_gaps
end

---Whether each aligned run of a group's channels is whole, consecutive and aligned in memory.
---@param run integer
---@return boolean
function Operand:has_channel_runs(run)
    return (self.conv.G.value == 1 or self:channels().value % run == 0) and self.tensor:has_runs(2, run)
end

---@return integer channels in the longest of those runs
function Operand:longest_channel_run()
    return self.tensor:longest_run(2, self.conv.G.value == 1 and 16 or numbers.gcd(self:channels().value, 16))
end

---The largest number of pixels such that each aligned run of so many in a plane is consecutive and aligned in memory.
---@param may_span? fun(axis: Axis): boolean whether a run may cover several places of an axis; by default, of any
---@return integer
function Operand:consecutive_pixels(may_span)
    local tensor, count, alignment = self.tensor, 1, self.tensor.base.value
    local dim = #tensor.dims
    for i = #tensor.parts, 1, -1 do
        local part = tensor.parts[i]
        local is_next = part.dim == dim and dim > 2 and (not may_span or may_span(self.conv.axes[dim - 2]))
        if is_next and (part.stride.value == count or part.size.value == 1) then
            count, dim = count * part.size.value, dim - 1
        elseif part.size.value > 1 then
            alignment = numbers.gcd(alignment, part.stride.value)
        end
    end
    return numbers.gcd(count, alignment)
end

---These input activations without the pixels that a stride passes over, along axes with one tap and no padding.
---@return Operand view whose convolution has no stride there
function Operand:without_skipped_pixels()
    local tensor, axes = self.tensor, text.with(self.conv.axes, {})
    for i, axis in ipairs(axes) do
        local is_inside = axis.pad.value == 0 and (axis.output.value - 1) * axis.stride.value < axis.input.value
        if axis.kernel.value == 1 and axis.stride.value > 1 and is_inside and tensor:block_of(i + 2) == 1 then
            tensor = tensor:sampled(i + 2, axis.stride, axis.output)
            axes[i] = text.with(axis, { input = axis.output, stride = index.of(1) })
        end
    end
    return text.with(self, { tensor = tensor, conv = text.with(self.conv, { axes = axes, w = axes[#axes] }) })
end

---These activations or a copy, such that each run of channels is whole, consecutive and aligned.
---@param run integer
---@param pattern string a layout with such runs
---@param data_type? DataType
---@return Operand
function Operand:with_channel_runs(run, pattern, data_type)
    data_type = data_type or self.tensor.type
    if self.conv.G.value > 1 and self:channels().value % run ~= 0 then
        local shape = shape_of(dimensions(self.conv, self.side, true))
        local tag = ("a%sbC%dc"):format(("def"):sub(1, #self.conv.axes), run)
        return self:expanded(shape, tag, data_type, "Copies %s, padding each group's channels to whole runs.")
    end
    return self.tensor:has_runs(2, run) and self.tensor.type == data_type and self or self:repacked(pattern, data_type)
end

---Whether a kernel that writes the listed dimensions up to a multiple of a size, and the others exactly,
---writes all of this tensor's padding.
---@param multiples table<string, integer> by label
---@return boolean
function Operand:is_covered_by(multiples)
    local tensor = self.tensor
    if self.unbundled then
        return not tensor:is_padded()
    end
    for dim, label in ipairs(tensor.labels) do
        local multiple = multiples[label]
            or (label == "c" and self.conv.G.value == 1 and multiples[self.side .. "c"])
            or 1
        if tensor.padded[dim].value > index.round_up(tensor.dims[dim], multiple).value then
            return false
        end
    end
    return true
end

return Operand
