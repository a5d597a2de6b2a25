-- What a variant builds: named sizes, buffers, helper functions and launches for one problem on one target.
local Tensor = require "lib.tensor"
local index = require "lib.index"
local resolve_tag = require("front.tag").resolve
local text = require "lib.text"
local types = require "lib.types"

---@class Launch
---@field name string
---@field summary string
---@field body string
---@field writes table<string, boolean>
---@field attributes string[]
---@field groups integer
---@field group_size integer
---@field is_preparation? boolean see `KernelOptions`
---@field args? string[] set, like `parameters`, when the source is assembled
---@field parameters? string[]

---@class Program
---@field problem Problem
---@field name string
---@field target Target
---@field settings table<string, any>
---@field given table<string, any> the spec's parameters
---@field params table<string, any> the parameters in force
---@field sizes table<string, Expr>
---@field size_rows Expr[][] the enum's lines
---@field spelling table<string, string> C names for the templates' names, where they differ
---@field declared table<string, table> the problem's tensors
---@field tensors table<string, Tensor>
---@field scratch { name: string, type: DataType, bytes: integer }[]
---@field helpers { name: string, text: string }[]
---@field helper_texts table<string, string>
---@field launches Launch[]
---@field needs table
---@field divides boolean needs correctly rounded division or square roots
---@field driver_option? string a build option that only the target's own driver knows
---@field deterministic boolean
local Program = {}
Program.__index = Program

local FREELY_PADDED_BYTES = 1 << 30

---@param problem Problem
---@param name string
---@param target Target
---@param settings table<string, any>
---@param given table<string, any>
---@return Program
function Program.new(problem, name, target, settings, given)
    local program = setmetatable({
        problem = problem,
        name = name,
        target = target,
        settings = settings,
        given = given,
        params = {},
        sizes = {},
        size_rows = {},
        spelling = {},
        declared = {},
        tensors = {},
        scratch = {},
        helpers = {},
        helper_texts = {},
        launches = {},
        needs = { extensions = {}, local_bytes = 0 },
        divides = false,
        deterministic = true,
    }, Program)
    for _, declared in ipairs(problem.tensors) do
        program.declared[declared.name] = declared
        if declared.type == "f64" then
            program:need_extension "cl_khr_fp64"
        end
    end
    return program
end

---Gives up on this variant, so that the next is tried.
---@param condition any
---@param reason string
function Program.require(_, condition, reason)
    if not condition then
        error { inapplicable = reason }
    end
end

---Gives up because of the parameters. If the spec chose them, no other variant stands in silently.
---@param condition any
---@param reason string
function Program:constrain(condition, reason)
    if not condition then
        error { inapplicable = reason, final = next(self.given) ~= nil }
    end
end

---@return integer bytes of cache in all compute units together; 0 where the target does not say
function Program:cache_size()
    return (self.settings.cache_bytes or 0) * self.settings.compute_units
end

---@generic T
---@param name string
---@param default T
---@return T value the spec's, or else the default
function Program:param(name, default)
    self.params[name] = self.given[name] or default
    return self.params[name]
end

---Names constants; those of one call share a line of the enum.
---@param definitions { [1]: string, [2]: integer }[]
---@return Expr ...
function Program:define(definitions)
    local row = {}
    for i, definition in ipairs(definitions) do
        local name, value = definition[1], definition[2]
        assert(not self.sizes[name], name .. " is defined twice")
        row[i] = index.size(self.spelling[name] or name, value)
        self.sizes[name] = row[i]
    end
    self.size_rows[#self.size_rows + 1] = row[1] and row
    return table.unpack(row)
end

---@param name string
---@param value integer
---@return Expr
function Program:size(name, value)
    return (self:define { { name, value } })
end

---@param name string
function Program:need_extension(name)
    self.needs.extensions[name] = true
end

---@param bytes integer that one of the launches takes
function Program:need_local_bytes(bytes)
    self.needs.local_bytes = math.max(self.needs.local_bytes, bytes)
end

---@return DataType type f64 if any tensor is, else f32
function Program:float_type()
    return self.needs.extensions.cl_khr_fp64 and types.f64 or types.f32
end

---Integers with an s32 result are exact unless a scale, bias, post-op or division asks for floats.
---@param output Tensor
---@return boolean
function Program:is_exact(output)
    local problem = self.problem
    for _, declared in ipairs(problem.tensors) do
        if types.named(declared.type).is_float or declared.name == "bias" then
            return false
        end
    end
    return output.type == types.s32 and #problem.post_ops == 0 and problem.alg ~= "div"
end

---A layout of the variant's own choosing must not turn a tensor that fits a device into one that does not.
---@param tensor Tensor
function Program:require_little_padding(tensor)
    local count, is_small = tensor.count.value, tensor.count.value * tensor.type.size <= FREELY_PADDED_BYTES
    self:require(
        is_small or count <= 2 * index.product(tensor.dims).value,
        "its layout would pad a large tensor manyfold"
    )
end

---Binds one of the problem's tensors to a shape and, if the spec left that open, to a layout.
---@param name string
---@param shape Shape
---@param default_tag string any benchdnn tag
---@return Tensor
function Program:tensor(name, shape, default_tag)
    local declared = self.declared[name]
    local data_type = types.named(declared.type)
    if declared.strides then
        local prefix = name:upper()
        local strides = {
            self:define(text.map(declared.strides, function(stride, dim)
                return { ("%s_STRIDE_%s"):format(prefix, shape.labels[dim]:upper()), stride }
            end)),
        }
        local base = self:size(prefix .. "_OFFSET", declared.offset or 0)
        self.tensors[name] = Tensor.strided(name, data_type, shape, strides, base)
    else
        local tag = #declared.dims == #shape.dims and declared.tag or resolve_tag(default_tag, #shape.dims)
        self.tensors[name] = Tensor.dense(name, data_type, shape, tag)
    end
    return self.tensors[name]
end

---Binds a tensor that is broadcast over `shape`, if the problem has it.
---@param name string
---@param shape Shape
---@param default_tag? string
---@param mask? integer for a flat tensor: the dimensions of `shape` that it spans, if the problem does not say
---@return Tensor? tensor that takes the coordinates of `shape`
function Program:operand(name, shape, default_tag, mask)
    local declared = self.declared[name]
    if not declared then
        return nil
    end
    local dims = text.map(shape.dims, function(size, dim)
        if #declared.dims ~= #shape.dims then
            return (mask or declared.mask) >> (dim - 1) & 1 == 1 and size or index.of(1)
        end
        return declared.dims[dim] == size.value and size or index.of(1)
    end)
    return self:tensor(name, { dims = dims, labels = shape.labels }, default_tag or "abx"):broadcast_to(shape)
end

---@param name string
---@param data_type DataType
---@param shape Shape
---@param tag string any benchdnn tag
---@param copies? integer how many such tensors the buffer holds
---@return Tensor
function Program:scratch_tensor(name, data_type, shape, tag, copies)
    local tensor = Tensor.dense(name, data_type, shape, resolve_tag(tag, #shape.dims))
    self:require_little_padding(tensor)
    local bytes = tensor.count.value * data_type.size * (copies or 1)
    table.insert(self.scratch, { name = name, type = data_type, bytes = bytes })
    return tensor
end

---Adds a function to the source, once. The template gets `name`, with a number if that is taken.
---@param name string
---@param template string
---@param env table
---@return string name
function Program:helper(name, template, env)
    local suffix = name == self.name and 2 or 1
    while true do
        env.name = suffix == 1 and name or name .. "_" .. suffix
        local source = host.render(template, env)
        if not self.helper_texts[env.name] then
            self.helper_texts[env.name] = source
            table.insert(self.helpers, { name = env.name, text = source })
        end
        if self.helper_texts[env.name] == source then
            return env.name
        end
        suffix = suffix + 1
    end
end

return Program
