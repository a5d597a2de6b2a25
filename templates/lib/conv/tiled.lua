-- What the tile variants share: operands whose channels can be staged a run at a time, and digits for each axis.
local Gemm = require "lib.gemm"
local Operand = require "lib.conv.operand"
local choice = require "lib.gemm.choice"
local index = require "lib.index"
local resolve_tag = require("front.tag").resolve
local text = require "lib.text"
local types = require "lib.types"
local units = require "lib.units"

local tiled = {}

---@type table<string, Choices>
tiled.PARAMS = text.with(Gemm.PARAMS, { packing = { "none", "scratch" } })

tiled.STORED_RUN = 4 -- sums that an engine stores together in a weight gradient, at most

local LEAST_USEFUL_TAPS = 1 / 64
local EXTRA_FETCH = 1e-6 -- microseconds for each that whole runs would save, fitted on an H200

---@param conv Conv
---@param name string
---@param side "i"|"o"
---@param data_type DataType in which it is multiplied
---@param pattern? string the layout if the spec names none, in place of the usual one
---@return Operand
function tiled.bind(conv, name, side, data_type, pattern)
    conv:require_products()
    return Operand.bind(conv, name, side, pattern or (tiled.pattern(conv, side, data_type)))
end

---Channels last, or in blocks where that pads them to whole runs. A few channels are padded to just a piece of one.
---@param conv Conv
---@param side string "i" or "o"
---@param data_type DataType
---@return string pattern
---@return integer piece
function tiled.pattern(conv, side, data_type)
    local run, channels = Gemm.run_length(conv.program, data_type), (side == "i" and conv.IC or conv.OC).value
    if side == "i" and channels <= tiled.STORED_RUN then
        run = tiled.STORED_RUN
    end
    return (conv.G.value > 1 or channels % run == 0) and "n*c" or ("n*C%dc"):format(run), run
end

---For priorities, which are worked out before any tensor is bound.
---@param problem Problem
---@param name string
---@return DeclaredTensor
function tiled.declared(problem, name)
    for _, tensor in ipairs(problem.tensors) do
        if tensor.name == name then
            return tensor
        end
    end
    error("no tensor " .. name)
end

---@param channels integer
---@param data_type DataType
---@return boolean whether a pixel's channels are whole lines of the cache, rather than share them with its neighbours
function tiled.fills_lines(channels, data_type)
    return channels * data_type.size % units.LINE == 0
end

---@param tensor DeclaredTensor|Tensor
---@return boolean
function tiled.names_planes(tensor)
    return tensor.tag == resolve_tag("abx", #tensor.dims)
end

---Whether to fetch short pieces from a tensor as it is, rather than whole runs from a copy.
---@param program Program
---@param by_default boolean
---@return boolean
function tiled.reads_in_place(program, by_default)
    return program:param("packing", program.params.packing or by_default and "none" or "scratch") == "none"
end

---@param operand Operand
---@param data_type DataType in which it is multiplied
---@param may_span? fun(axis: Axis): boolean see `Operand:consecutive_pixels`
---@return integer? pixels that can be fetched together, if the operand's channels are planes
function tiled.pixel_piece(operand, data_type, may_span)
    local is_usable = operand:is_planar() and operand.tensor.type == data_type
    for _, length in ipairs(is_usable and Gemm.piece_lengths(operand.conv.program, data_type) or {}) do
        if operand:consecutive_pixels(may_span) % length == 0 then
            return length
        end
    end
end

---@param operand Operand
---@param piece integer
---@param whole integer
---@return boolean whether fetching pieces for every tap would cost more than a copy with whole runs
local function repays_copy(operand, piece, whole)
    local conv, tensor = operand.conv, operand.tensor
    local fetched = 1.0 * conv.MB.value * tensor.dims[2].value * conv:volume("o").value * conv:volume("k").value
    local copying = choice.estimate_copy(1.0 * tensor.count.value * tensor.type.size)
    return tensor.dims[2].value > tiled.STORED_RUN and EXTRA_FETCH * (fetched / piece - fetched / whole) > copying
end

---@param operand Operand
---@param data_type DataType in which it is multiplied
---@param is_fetched_by_tap? boolean rather than once
---@return Operand operand itself, or a copy in scratch
---@return integer piece channels that can be fetched together
function tiled.with_channels_inside(operand, data_type, is_fetched_by_tap)
    local program = operand.conv.program
    local pattern, whole = tiled.pattern(operand.conv, operand.side, data_type)
    for _, length in ipairs(operand.tensor.type == data_type and Gemm.piece_lengths(program, data_type) or {}) do
        local fits = operand:has_channel_runs(length) and not operand:is_planar()
        local is_cheaper = not (is_fetched_by_tap and repays_copy(operand, length, whole))
        if fits and (length >= whole or tiled.reads_in_place(program, is_cheaper)) then
            return operand, length
        end
    end
    return operand:with_channel_runs(whole, pattern, data_type), whole
end

---The two factors of a data gradient.
---@param conv Conv
---@param input_name string
---@return Operand input
---@return Operand weights
---@return DataType input_type in which the input is multiplied
function tiled.data_operands(conv, input_name)
    local declared, useful = conv.program.declared, 1
    for _, axis in ipairs(conv.axes) do
        useful = useful * math.min(axis.output.value * axis.stride.value / axis.kernel.value, 1)
    end
    conv.program:require(useful >= LEAST_USEFUL_TAPS, "nearly all taps of each pixel fall outside the other tensor")
    local input_type, weights_type = types.common(declared[input_name].type, declared.weights.type)
    local input, run = tiled.bind(conv, input_name, "o", input_type), Gemm.run_length(conv.program, input_type)
    local pattern = conv.OC.value % run == 0 and "i*o" or ("i*O%do"):format(run)
    local weights = Operand.bind(conv, "weights", "k", pattern)
    if conv.unbundled then
        return input, weights:block_diagonal(pattern, weights_type), input_type
    end
    local is_usable = weights.tensor:has_runs(weights:dim "oc", run) and weights.tensor.type == weights_type
    return input, is_usable and weights or weights:repacked(pattern, weights_type), input_type
end

---@generic A: Axis
---@param axes A[]
---@param prefix string before each axis's name
---@param size fun(axis: A): Index
---@return DigitSpec[]
function tiled.digits(axes, prefix, size)
    return text.map(axes, function(axis)
        return { prefix .. axis.name, size(axis) }
    end)
end

---Names the image and the other digits of a pixel in the kernel's `strand`.
---@param gemm Gemm
---@param pixel Expr
---@param digits DigitSpec[] the batch first
---@return Lines
function tiled.name_pixel(gemm, pixel, digits)
    local kernel, strands = gemm.kernel, gemm.m_strands * gemm.k_strands
    if strands == 1 then
        return kernel:digits(pixel, digits)
    end
    local images = index.of(digits[1][2]) // strands
    local naming = kernel:digits(pixel, text.with(digits, { { "image", images } }))
    kernel.names.mb = kernel.names.strand * images + kernel.names.image
    return naming
end

---Declares one variable for each axis.
---@generic A: Axis
---@param kernel Kernel
---@param axes A[]
---@param prefix string before each axis's name
---@param value fun(axis: A): Index, table? and what else is known of it
---@return string[]
function tiled.let_each(kernel, axes, prefix, value)
    return text.map(axes, function(axis)
        return (kernel:let(prefix .. axis.name, value(axis)))
    end)
end

return tiled
