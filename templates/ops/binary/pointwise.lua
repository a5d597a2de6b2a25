-- A `binary` or `reorder` problem on the elementwise skeleton. Variants differ in the layouts that they take.
local elementwise = require "lib.elementwise"
local formulas = require "ops.binary.formulas"
local post_ops = require "lib.post_ops"
local text = require "lib.text"
local traversal = require "lib.elementwise.traversal"

---@class Pointwise
---@field program Program
---@field output Tensor
---@field sources Tensor[] as the spec lays them out
---@field inputs table<string, Tensor> by name, broadcast to the output
---@field operands Tensor[] all inputs
---@field chain Chain
local Pointwise = {}
Pointwise.__index = Pointwise

Pointwise.PARAMS = elementwise.PARAMS

local LABELS = { "n", "nc", "ncw", "nchw", "ncdhw", "nctdhw" }
local ATTRIBUTES = { "src0_scale", "src1_scale", "src_scale", "dst_scale", "src_zero_point", "dst_zero_point" }

---@param program Program
---@param dims integer[]
---@return Shape
local function name_shape(program, dims)
    local labels = text.map(dims, function(_, dim)
        return LABELS[#dims]:sub(dim, dim)
    end)
    local sizes = text.map(dims, function(size, dim)
        return { labels[dim]:upper(), size }
    end)
    return { labels = labels, dims = { program:define(sizes) } }
end

---Binds the tensors. Those whose layout is open follow the first source, which follows dst or else the variant.
---@param program Program
---@param source_tag string
---@param output_tag? string if the variant wants another than the sources'
---@return Pointwise
function Pointwise.bind(program, source_tag, output_tag)
    local declared = program.declared
    local first = declared.src0 or declared.src
    local output_name = declared.dst and "dst" or first.name
    local shape = name_shape(program, declared[output_name].dims)
    local leader =
        assert(program:operand(first.name, shape, not output_tag and declared[output_name].tag or source_tag))
    local layout = leader.tag or program.tensors[first.name]:order()
    local output = declared.dst and program:tensor("dst", shape, output_tag or layout) or program.tensors[first.name]
    local self = setmetatable({
        program = program,
        output = output,
        sources = { leader },
        inputs = { [first.name] = leader },
        operands = { leader },
        chain = post_ops.chain(program, output),
    }, Pointwise)
    for _, name in ipairs(text.concat({ "src1", "src2" }, ATTRIBUTES)) do
        local is_source = name:find "^src%d$"
        self.inputs[name] = program:operand(name, shape, is_source and layout or nil)
        self.operands[#self.operands + 1] = self.inputs[name]
        self.sources[#self.sources + 1] = is_source and self.inputs[name] or nil
    end
    self.operands = text.concat(self.operands, self.chain.operands)
    return self
end

---A variant that would give open layouts blocks is the default only where the spec asks for blocks itself.
---@param priority integer
---@return fun(problem: Problem): integer
function Pointwise.if_blocked(priority)
    return function(problem)
        for _, tensor in ipairs(problem.tensors) do
            if tensor.role ~= "in" and tensor.tag then
                return tensor.tag:find "%d" and priority or 1
            end
        end
        return (problem.tensors[1].tag or ""):find "%d" and priority or 1
    end
end

---Whether some input is consecutive along another dimension than the output.
---@return boolean
function Pointwise:is_crossed()
    return traversal.crossing_dim(self.output, self.operands) ~= nil
end

---Requires that the output has these blocks, and each source the same or, where it is broadcast, none.
---@param pattern string matches the blocks of a tag
---@param description string
function Pointwise:require_blocks(pattern, description)
    local matches = self.output:blocks():find(pattern) ~= nil and not self:is_crossed()
    for _, source in ipairs(self.sources) do
        matches = matches and (source:blocks():find(pattern) ~= nil or source:blocks() == "")
    end
    self.program:require(matches, "it needs " .. description)
end

---@param summary string
---@param width? integer the spec's, or the target's best, by default
function Pointwise:launch(summary, width)
    local program = self.program
    local lanes = width and 1 or nil
    width = width
        or program:param("width", elementwise.natural_width(program, text.concat({ self.output }, self.operands)))
    elementwise.launch(program, {
        summary = summary,
        takes_params = not lanes,
        output = self.output,
        operands = self.operands,
        width = width,
        lanes = lanes,
        compute = function(site)
            return formulas[program.problem.op](self, site)
        end,
    })
end

return Pointwise
