-- What becomes of a finished sum: scales, bias, post-ops and zero point, then the store.
local Operand = require "lib.conv.operand"
local elementwise = require "lib.elementwise"
local numbers = require "lib.numbers"
local post_ops = require "lib.post_ops"
local resolve_tag = require("front.tag").resolve
local text = require "lib.text"
local types = require "lib.types"

---@class Result
---@field conv Conv
---@field output Operand
---@field destination Operand the output, or scratch that stands in for it
---@field chain Chain
---@field attributes table<string, Tensor>
local Result = {}
Result.__index = Result

local CHANNEL_MASK = 2

---The buffers' names: what is multiplied with the weights, and what comes out.
---@param conv Conv
---@return string input
---@return string output
function Result.buffers(conv)
    if conv.is_transposed then
        return "src", "dst"
    end
    return "diff_dst", "diff_src"
end

---The type that holds any sum of this problem exactly, or to its floats' precision.
---@param conv Conv
---@return DataType
function Result.sum_type(conv)
    local declared = conv.program.declared
    local a, b = types.named(declared[Result.buffers(conv)].type), types.named(declared.weights.type)
    if a.is_float then
        return conv.program:float_type()
    end
    local terms = conv.OC.value
    for _, axis in ipairs(conv.axes) do
        local step = select(2, conv.taps_reaching(axis, axis.input))
        terms = terms * math.min(numbers.ceil_div(axis.kernel.value, step.value), axis.output.value)
    end
    local fits = not declared.src_zero_point and terms < types.s32.largest // (a.largest * b.largest)
    return fits and types.s32 or types.s64
end

---For variants that multiply whole words or tiles.
---@param conv Conv
function Result.require_plain_sums(conv)
    local program = conv.program
    conv:require_products()
    program:require(not program.declared.src_zero_point, "it takes no zero point on src")
    program:require(Result.sum_type(conv).size == 4, "the sums need 64 bits")
end

---@param conv Conv
---@param pattern string the output's layout if the spec names none
---@return Result
function Result.new(conv, pattern)
    local program = conv.program
    local output = Operand.bind(conv, select(2, Result.buffers(conv)), "i", pattern)
    local attributes = { bias = program:operand("bias", output.tensor, nil, CHANNEL_MASK) }
    for _, name in ipairs { "src_scale", "weights_scale", "dst_scale", "dst_zero_point" } do
        attributes[name] = program:operand(name, output.tensor)
    end
    local chain = post_ops.chain(program, output.tensor)
    return setmetatable(
        { conv = conv, output = output, destination = output, chain = chain, attributes = attributes },
        Result
    )
end

---@return Expr channels of a group that a kernel writes: a lone group's include the output's padding
function Result:written_channels()
    return self.conv.G.value == 1 and self.output.tensor.padded[2] or self.conv.IC
end

---Has the kernel write scratch with channels last, for an output that it cannot write itself.
---@param is_needed boolean
function Result:detour_if(is_needed)
    local tensor = self.output.tensor
    if is_needed then
        local scratch = self.conv.program:scratch_tensor("plain_" .. tensor.name, tensor.type, tensor, "axb")
        self.destination = self.output:stored_in(scratch)
    end
end

---@return boolean
function Result:has_attributes()
    return next(self.attributes) ~= nil or #self.conv.program.problem.post_ops > 0
end

---Whether sums are only converted, and go to a tensor of this layout.
---@param tag string
---@return boolean
function Result:goes_straight_to(tag)
    local tensor = self.destination.tensor
    return not self:has_attributes() and tensor.tag == resolve_tag(tag, #tensor.dims)
end

---Declares `sum`, from the taps that reach the element which the kernel's variables name, one product at a time.
---@param pack Pack
---@return string
function Result:sum_plainly(pack)
    local conv = self.conv.unbundled or self.conv
    local input = Operand.as_given(conv, Result.buffers(conv), "o")
    local zero_point = conv.program:operand("src_zero_point", input.tensor)
    return pack.kernel:render("ops/conv_bwd_data/generic.cl", {
        conv = conv,
        pack = pack,
        sum_type = Result.sum_type(conv),
        input = input,
        weights = Operand.as_given(conv, "weights", "k"),
        zero_point = zero_point and input:stored_in(zero_point) or false,
    })
end

---@param site Site
---@param sum string
---@param sum_type DataType
---@return Lines statements
---@return string value
---@return DataType value_type
function Result:compute(site, sum, sum_type)
    local program, pack, attributes = self.conv.program, site.pack, self.attributes
    if not self:has_attributes() then
        return {}, sum, sum_type
    end
    local arithmetic = program:is_exact(self.output.tensor) and types.s64 or program:float_type()
    local function apply(name, form)
        return attributes[name] and form:format(text.operand(pack:read(site.at(attributes[name]), arithmetic))) or false
    end
    program.divides = program.divides or attributes.dst_scale ~= nil
    return {
        ("%s value = %s;"):format(pack:c_type(arithmetic), pack:convert(sum, sum_type, arithmetic)),
        apply("src_scale", "value *= %s;"),
        apply("weights_scale", "value *= %s;"),
        apply("bias", "value += %s;"),
        self.chain:apply(site, arithmetic),
        apply("dst_scale", "value *= 1 / %s;"),
        apply("dst_zero_point", "value += %s;"),
    },
        "value",
        arithmetic
end

---@param pack Pack
---@param changes table<string, Index> coordinates, where they are not the kernel's variables
---@param sum string
---@param sum_type DataType
---@param view? View the same elements of the destination, if the caller has a simpler way to say them
---@return string statements
function Result:store(pack, changes, sum, sum_type, view)
    local kernel = pack.kernel
    local coords, in_group = self.output:coords(kernel, changes)
    local function at(tensor)
        return tensor == self.output.tensor and tensor:at(coords):only_if(in_group) or tensor:at(coords)
    end
    local lines, value, value_type =
        self:compute({ kernel = kernel, pack = pack, coords = coords, at = at }, sum, sum_type)
    return text.join { lines, pack:write(view or self.destination:at(kernel, changes), value, value_type) }
end

---Sums one element plainly, and stores it.
---@param pack Pack
---@param ic Expr
---@return Lines
function Result:store_plain_sum(pack, ic)
    local names, groups = pack.kernel.names, self.conv.unbundled
    local g, naming = names.g, { (pack.kernel:let("ic", ic)) }
    ic = names.ic
    if groups then
        names.g, names.ic = g * (self.conv.IC // groups.IC) + ic // groups.IC, ic % groups.IC
    end
    local sum = self:sum_plainly(pack)
    names.g = g
    return { naming, sum, self:store(pack, { ic = ic }, "sum", Result.sum_type(groups or self.conv)) }
end

---Call this after launching the kernel.
function Result:finish()
    local from, to = self.destination.tensor, self.output.tensor
    if from ~= to then
        elementwise.copy(self.conv.program, from, to, "finish", ("Gives %s its own layout."):format(to.name))
    end
end

return Result
