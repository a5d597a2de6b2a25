-- A convolution's geometry, and its tensors addressed by name: mb, g, ic, oc, and i, o or k with each axis.
-- A deconvolution is the data gradient of a convolution with inputs and outputs swapped, and is presented as one.
local index = require "lib.index"
local numbers = require "lib.numbers"
local text = require "lib.text"

---@class Axis
---@field name string
---@field input Expr
---@field output Expr
---@field kernel Expr
---@field stride Expr
---@field pad Expr
---@field spacing Expr between taps

---@class Conv
---@field program Program
---@field MB Expr
---@field G Expr
---@field IC Expr for each group
---@field OC Expr for each group
---@field axes Axis[]
---@field outer_axes Axis[] all but the width
---@field w Axis
---@field unbundled? Conv the problem itself, where this presents bundles of its groups
---@field is_transposed boolean
---@field is_grouped boolean the weights have a dimension for groups
local Conv = {}
Conv.__index = Conv

---@param program Program
local function swap_spelling(program)
    for letter in ("cdhw"):gmatch "." do
        for _, pair in ipairs { { "i" .. letter, "o" .. letter }, { "o" .. letter, "i" .. letter } } do
            program.spelling[pair[1]], program.spelling[pair[1]:upper()] = pair[2], pair[2]:upper()
        end
    end
end

---@param program Program
---@return Conv
function Conv.new(program)
    local shape, is_transposed = program.problem.conv, program.problem.op == "deconv"
    local conv = { program = program, axes = {}, is_transposed = is_transposed, is_grouped = shape.grouped }
    local function ordered(input, output)
        return is_transposed and output or input, is_transposed and input or output
    end
    if is_transposed then
        swap_spelling(program)
    end
    local ic, oc = ordered(shape.ic, shape.oc)
    conv.MB, conv.G, conv.IC, conv.OC =
        program:define { { "MB", shape.mb }, { "G", shape.groups }, { "IC", ic }, { "OC", oc } }
    for i, axis in ipairs(shape.axes) do
        local letter, input, output = axis.name:upper(), ordered(axis.input, axis.output)
        local I, O, K, S, P, D = program:define {
            { "I" .. letter, input },
            { "O" .. letter, output },
            { "K" .. letter, axis.kernel },
            { "S" .. letter, axis.stride },
            { "P" .. letter, axis.pad },
            { "D" .. letter, axis.dilation },
        }
        conv.axes[i] = { name = axis.name, input = I, output = O, kernel = K, stride = S, pad = P, spacing = D + 1 }
    end
    conv.w, conv.outer_axes = conv.axes[#conv.axes], { table.unpack(conv.axes, 1, #conv.axes - 1) }
    return setmetatable(conv, Conv)
end

local EXTENT_OF = { i = "input", o = "output", k = "kernel" }

---Digits such as { "oh", OH }, for `Kernel:digits`.
---@param side "i"|"o"|"k"
---@param axes? Axis[] all by default
---@return DigitSpec[]
function Conv:digits(side, axes)
    return text.map(axes or self.axes, function(axis)
        return { side .. axis.name, axis[EXTENT_OF[side]] }
    end)
end

---@param side "i"|"o"|"k"
---@param axes? Axis[] all by default
---@return Expr
function Conv:volume(side, axes)
    return index.volume(self:digits(side, axes))
end

---@return boolean
function Conv:is_depthwise()
    return self.G.value > 1 and self.IC.value == 1 and self.OC.value == 1
end

---Presents neighbouring small groups as one larger, whose weights are zero between different groups' channels.
---@param channels integer that a bundle may have
---@return Conv
function Conv:bundled(channels)
    local groups = numbers.largest_divisor(self.G.value, channels // math.max(self.IC.value, self.OC.value))
    if groups == 1 then
        return self
    end
    local bundles, per_bundle =
        self.program:define { { "BUNDLES", self.G.value // groups }, { "GROUPS_PER_BUNDLE", groups } }
    return text.with(self, { G = bundles, IC = per_bundle * self.IC, OC = per_bundle * self.OC, unbundled = self })
end

---Whether any sum has a term: the batch may be empty, or every tap may fall on padding.
---@return boolean
function Conv:has_products()
    for _, axis in ipairs(self.axes) do
        local stride, meets = axis.stride.value, false
        for tap = 0, axis.kernel.value - 1 do
            local start = tap * axis.spacing.value - axis.pad.value
            local first = math.max(numbers.ceil_div(-start, stride), 0)
            meets = first < axis.output.value and first * stride + start < axis.input.value
            if meets then
                break
            end
        end
        if not meets then
            return false
        end
    end
    return self.MB.value > 0
end

---Leaves problems with nothing to multiply to the generic variants.
function Conv:require_products()
    self.program:require(self:has_products(), "there is nothing to multiply")
end

---A named tag for this problem: `*` stands for its axes, and weights get their `g` if they have one.
---@param pattern string such as "nC*16c" or "IO*16i16o"
---@return string
function Conv:tag(pattern)
    local tag = pattern:gsub(
        "%*",
        text.join(
            text.map(self.axes, function(axis)
                return axis.name
            end),
            ""
        )
    )
    if tag:find "[nN]" then
        return tag
    elseif self.is_transposed then
        tag = tag:gsub("[ioIO]", { i = "o", o = "i", I = "O", O = "I" })
    end
    return self.is_grouped and not tag:find "[gG]" and "g" .. tag or tag
end

---The input coordinate that an output coordinate meets through a tap.
---@param axis Axis
---@param output Index
---@param tap Index
---@return Expr
function Conv.input_of(axis, output, tap)
    return output * axis.stride - axis.pad + tap * axis.spacing
end

---The output coordinate that reaches an input coordinate through one of its `taps_reaching`.
---@param axis Axis
---@param input Index
---@param tap Index
---@return Expr
function Conv.output_of(axis, input, tap)
    return index.exact_quotient(input + axis.pad - tap * axis.spacing, axis.stride)
end

---The output coordinates that reach a block of whole strides of the input, counted from the block's own first.
---@param axis Axis
---@param strides integer
---@return { first: integer, count: integer }
function Conv.reach_of(axis, strides)
    local stride, pad = axis.stride.value, axis.pad.value
    local first = numbers.ceil_div(pad - (axis.kernel.value - 1) * axis.spacing.value, stride)
    return { first = first, count = (strides * stride - 1 + pad) // stride - first + 1 }
end

---With a stride, only every `step`-th tap can reach an input coordinate, and with dilation perhaps none.
---@param axis Axis
---@param input Expr or anything that differs from it by a multiple of the stride
---@return Expr first
---@return Expr step
---@return Condition reachable
function Conv.taps_reaching(axis, input)
    local stride, spacing = axis.stride.value, axis.spacing.value
    local common = numbers.gcd(stride, spacing)
    local step, padded =
        axis.stride // common, input + axis.pad + numbers.round_up(math.max(-axis.pad.value, 0), stride)
    local first = padded // common * numbers.inverse(spacing // common, step.value) % step
    return first, step, index.equal(padded % common, 0)
end

---Opens a loop over the taps of one axis that can reach `input`.
---@param kernel Kernel
---@param axis Axis
---@param input Expr
---@param unroll? integer
---@return string
function Conv.loop_over_taps(kernel, axis, input, unroll)
    local first, step, reachable = Conv.taps_reaching(axis, input)
    local opening = kernel:loop("k" .. axis.name, first, axis.kernel, { step = step, unroll = unroll })
    return text.join { opening, kernel:skip_unless(reachable) }
end

---Opens a loop over the pairs of a tap and an output coordinate that reach the kernel's input coordinate on one axis.
---It counts whichever there are fewer of.
---@param kernel Kernel
---@param axis Axis
---@param unroll? integer
---@return string
function Conv.loop_over_reaching(kernel, axis, unroll)
    local names, tap, output = kernel.names, "k" .. axis.name, "o" .. axis.name
    local input = names["i" .. axis.name]
    if axis.output.value * axis.stride.value >= axis.kernel.value then
        local opening = Conv.loop_over_taps(kernel, axis, input, unroll)
        return text.join { opening, Conv.enter(kernel, "o", axis, Conv.output_of(axis, input, names[tap])) }
    end
    local opening = kernel:loop(output, 0, axis.output)
    local distance = input + axis.pad - names[output] * axis.stride
    return text.join {
        opening,
        kernel:skip_unless(index.equal(distance % axis.spacing, 0)),
        Conv.enter(kernel, "k", axis, index.exact_quotient(distance, axis.spacing)),
    }
end

---Declares one coordinate, and skips the rest of the open block where it falls outside the tensor.
---@param kernel Kernel
---@param side "i"|"o"|"k"
---@param axis Axis
---@param value Expr
---@return string
function Conv.enter(kernel, side, axis, value)
    local declaration, coordinate = kernel:let(side .. axis.name, value)
    return text.join { declaration, kernel:skip_unless(index.within(coordinate, axis[EXTENT_OF[side]])) }
end

---@param problem Problem
---@return integer operations two for each product, those with padding included, as benchmarks usually count
function Conv.operations(problem)
    local shape = problem.conv
    local count = 2.0 * shape.mb * shape.groups * shape.ic * shape.oc
    for _, axis in ipairs(shape.axes) do
        count = count * axis.kernel * (problem.op == "deconv" and axis.input or axis.output)
    end
    return math.tointeger(count) or math.maxinteger
end

---@param problem Problem
---@return string such as "2-D depthwise"
function Conv.kind(problem)
    local shape = problem.conv
    local grouping = shape.groups == 1 and "" or shape.ic * shape.oc == 1 and " depthwise" or " grouped"
    return #shape.axes .. "-D" .. grouping
end

return Conv
