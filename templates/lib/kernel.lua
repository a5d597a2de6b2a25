-- One kernel function being written: its index variables with their ranges, its blocks, and its launch.
-- Each method returns source text and binds the variable it declares in `names`, which templates see.
local index = require "lib.index"
local joining = require "lib.joining"
local numbers = require "lib.numbers"
local text = require "lib.text"

---@class KernelOptions
---@field suffix? string after the program's name; the main kernel has none
---@field summary string
---@field lanes? integer work-items in a sub-group that works on one item
---@field group_size? integer
---@field is_preparation? boolean it reads only the problem's inputs, so it may share a launch with another such

---@class Block
---@field braces integer
---@field is_loop? boolean
---@field is_dead? boolean
---@field varying? boolean lanes may take different paths through it
---@field ends_apart? boolean
---@field shadowed table<string, Expr> variables narrowed inside it

---@class Kernel
---@field program Program
---@field options KernelOptions
---@field names table<string, any>
---@field lanes integer
---@field lane Expr
---@field blocks Block[]
---@field writes table<string, boolean>
---@field groups integer
---@field group_size integer
---@field apart? Expr an unrolled loop's counter. Terms of it alone stay outside names, where a compiler sees constants
---@field most_registers? integer for each item, so that a given number of work-groups share a compute unit
---@field widest integer components of its widest vector
local Kernel = {}
Kernel.__index = Kernel

---@type Choices
Kernel.GROUP_SIZES = { 16, 32, 64, 128, 256, 512, 1024 }

-- Text between these can never run, and is cut from the finished body.
local DEAD_BEGIN, DEAD_END = "\5", "\6"

local TEMPLATE_METHODS =
    { "let", "loop", "shared_loop", "unrolled", "close", "skip_unless", "when", "digits", "each_item" }

---@param program Program
---@param options KernelOptions
---@return Kernel
function Kernel.new(program, options)
    local lanes = options.lanes or 1
    ---@type table<string, any>
    local names = setmetatable({ index = index, program = program }, { __index = program.sizes })
    local kernel = setmetatable({
        program = program,
        options = options,
        names = names,
        lanes = lanes,
        writes = {},
        widest = 1,
        groups = 1,
        lane = index.variable("lane", { lo = 0, hi = lanes - 1, varying = true }),
        group_size = options.group_size or program.settings.group_size,
        blocks = { { braces = 0, shadowed = {} } },
    }, Kernel)
    names.kernel = kernel
    for _, method in ipairs(TEMPLATE_METHODS) do
        names[method] = function(...)
            return (Kernel[method](kernel, ...))
        end
    end
    return kernel
end

---@param template string
---@param env table more names for the template
---@return string
function Kernel:render(template, env)
    return host.render(template, setmetatable(env, { __index = self.names }))
end

---Declares a variable from C text and what is known of its values.
---@param name string
---@param value string
---@param range Range
---@return string declaration
---@return Expr variable
function Kernel:declare(name, value, range)
    local c_name = self.program.spelling[name] or name
    local variable = index.variable(c_name, range)
    self.names[name] = variable
    if variable.value then
        return "", variable
    end
    return ("const %s %s = %s;"):format(variable:atom().is_long and "long" or "int", c_name, value), variable
end

---@param value Expr
---@return Expr rest
---@return Expr constant the terms that unrolling the loop of `self.apart` turns into a number
function Kernel:split_constant(value)
    if not self.apart or self.apart.value then
        return value, index.of(0)
    end
    local rest, own = value:split(self.apart)
    local variables = {}
    own:variables(variables)
    variables[self.apart.name] = nil
    if next(variables) then
        return value, index.of(0)
    end
    return rest, own
end

---Names a value. Constants and other names need no declaration.
---@param name string
---@param value Index
---@param known? { lo?: integer, hi?: integer, digit?: Digit } more than the algebra can see
---@return string declaration
---@return Expr variable
function Kernel:let(name, value, known)
    value, known = index.of(value), known or {}
    local rest, constant = self:split_constant(value)
    if constant.value ~= 0 then
        local declaration, variable = self:let(name, rest, { hi = known.hi and known.hi - constant.lo })
        self.names[name] = variable + constant
        return declaration, self.names[name]
    end
    local atom = value:atom()
    if value.value or (atom and atom.name) then
        self.names[name] = value
        return "", value
    end
    return self:declare(name, tostring(value), {
        lo = math.max(value.lo, known.lo or value.lo),
        hi = math.min(value.hi, known.hi or value.hi),
        multiple = value.multiple,
        varying = value:is_varying(),
        digit = known.digit,
    })
end

---A name, a size, and optionally what one step adds to the named variable.
---@alias DigitSpec { [1]: string, [2]: Index, [3]: Index? }

---Names the digits of a flat index, outermost first. Where it passes the end, so does its leading digit.
---@param flat Expr
---@param digits DigitSpec[]
---@return string
function Kernel:digits(flat, digits)
    local live = {}
    for _, digit in ipairs(digits) do
        self.names[digit[1]] = index.of(0)
        live[#live + 1] = index.of(digit[2]).hi > 1 and digit or nil
    end
    live[1] = live[1] or digits[#digits]
    local lines, place = {}, index.of(1)
    for i = #live, 1, -1 do
        local name, size, step = live[i][1], index.of(live[i][2]), live[i][3] or 1
        local value, known = flat // place, {}
        if i > 1 then
            value = value % size
        end
        if index.of(step).value == 1 and place.value and size.value then
            known.digit = { flat = flat, place = place, count = #live, size = i == 1 and size or nil }
        end
        lines[i] = self:let(name, value * step, known)
        place = size * place
    end
    return text.join(lines)
end

---The mask changes nothing, but a compiler that knows an id's range divides it in far fewer instructions.
---@param id string
---@param count integer
---@return string
local function masked(id, count)
    return ("%s & 0x%x"):format(id, numbers.power_above(count) - 1)
end

---Launches one work-item, or sub-group, for each combination of the digits, and names them.
---@param digits DigitSpec[]
---@return string
function Kernel:each_item(digits)
    local count = index.volume(digits)
    local per_group = math.min(self.group_size // self.lanes, numbers.power_above(count.value))
    self.groups, self.group_size = numbers.ceil_div(count.value, per_group), per_group * self.lanes
    local id, last = "get_global_id(0)", self.groups * per_group - 1
    if self.lanes > 1 then
        -- Even a lone sub-group asks for its id. Otherwise Intel's CPU runtime can miss that a kernel has sub-groups,
        -- and run only lane 0 of its 8-bit and 16-bit block writes.
        id = ("get_group_id(0)%s + get_sub_group_id()"):format(per_group == 1 and "" or " * " .. per_group)
        last = math.max(last, 1)
        id = masked("(" .. id .. ")", last + 1)
    elseif self.program.target.prefers_aligned then
        id = masked(id, last + 1)
    end
    local declaration, item = self:declare("item", id, { lo = 0, hi = last })
    local surplus = index.at_least(item, count)
    item = index.variable("item", { lo = 0, hi = count.value - 1, is_long = index.needs_long(0, item.hi) })
    return text.join {
        self.lanes > 1 and "const int lane = get_sub_group_local_id();",
        declaration,
        surplus:guard "return;",
        self:digits(item, digits),
    }
end

---Launches one work-group for each combination of the digits, and names them.
---@param digits DigitSpec[]
---@return string
function Kernel:each_group(digits)
    self.groups = index.volume(digits).value
    local function declare_id(name, id, count)
        return self:declare(name, masked(id .. "(0)", count), { lo = 0, hi = count - 1 })
    end
    local declaration, group = declare_id("group", "get_group_id", self.groups)
    return text.join { declare_id("thread", "get_local_id", self.group_size), declaration, self:digits(group, digits) }
end

---@class LoopOptions
---@field step? Index
---@field unroll? integer|true
---@field scoped? boolean keep the braces of a loop that runs once, since a sibling declares the same names

---Opens a loop from `first` up to `limit`; `close` ends it. One that runs at most once is no loop.
---@param name string
---@param first Index
---@param limit Index
---@param options? LoopOptions
---@return string
function Kernel:loop(name, first, limit, options)
    options = options or {}
    first, limit = index.of(first), index.of(limit)
    local step = index.of(options.step or 1)
    local block = { braces = 0, shadowed = {}, varying = first:is_varying() or limit:is_varying() }
    table.insert(self.blocks, block)
    if (limit - first).hi <= step.lo then
        local runs = index.less(first, limit)
        block.braces = runs.always and options.scoped and 1 or 0
        local opening = block.braces == 1 and "{"
        return text.join { opening, (self:let(name, first)), self:skip_unless(index.less(self.names[name], limit)) }
    end
    block.braces, block.is_loop = 1, true
    local c_name = self.program.spelling[name] or name
    local is_long = index.needs_long(first.lo, limit.hi + step.hi)
    local last = first.value and first.value + (limit.hi - 1 - first.value) // step.lo * step.lo or limit.hi - 1
    self.names[name] = index.variable(c_name, {
        lo = first.lo,
        hi = last,
        multiple = numbers.gcd(first.multiple, step.multiple),
        varying = block.varying,
        is_long = is_long,
    })
    local advance = step.value == 1 and c_name .. "++" or ("%s += %s"):format(c_name, step)
    return text.join {
        options.unroll and "#pragma unroll" .. (options.unroll == true and "" or " " .. options.unroll) or false,
        ("for (%s %s = %s; %s < %s; %s) {"):format(is_long and "long" or "int", c_name, first, c_name, limit, advance),
    }
end

---Opens a loop from 0 up to `limit` whose turns `count` work-items take in rotation, this one from `own`.
---All make the same number of trips, since PoCL loses the extra one where some make more in a kernel with a barrier.
---@param name string
---@param own Expr
---@param count Index
---@param limit Index
---@param options? LoopOptions
---@return string
function Kernel:shared_loop(name, own, count, limit, options)
    local opening = self:loop("first_" .. name, 0, limit, text.with(options or {}, { step = count }))
    local declaration, turn = self:let(name, self.names["first_" .. name] + own)
    return text.join { opening, declaration, self:skip_unless(index.less(turn, limit)) }
end

---Opens a fully unrolled loop from 0, such as one over registers.
---@param name string
---@param count Index
---@param scoped? boolean
---@return string
function Kernel:unrolled(name, count, scoped)
    return self:loop(name, 0, count, { unroll = true, scoped = scoped })
end

---Makes a counter of the open block `self.apart`, until the block ends.
---@param counter Expr
function Kernel:keep_apart(counter)
    self.apart, self.blocks[#self.blocks].ends_apart = counter.name and counter or nil, true
end

---Tells the algebra what a condition says about single variables, until the block ends.
---@param condition Condition
function Kernel:assume(condition)
    local block = self.blocks[#self.blocks]
    for _, clause in ipairs(condition.clauses) do
        local tested = clause.operator ~= "==" and clause.left.name
        for name, value in pairs(tested and self.names or {}) do
            if index.is_expr(value) and value.name == tested then
                local known = clause.operator == "<" and { hi = clause.right.hi - 1 } or { lo = clause.right.lo }
                block.shadowed[name] = block.shadowed[name] or value
                self.names[name] = index.narrowed(value, known)
            end
        end
    end
end

---Leaves out the rest of the open block where the condition fails.
---@param condition Condition
---@return string
function Kernel:skip_unless(condition)
    local block = self.blocks[#self.blocks]
    if condition.always or block.is_dead then
        return ""
    end
    block.varying = block.varying or condition:is_varying()
    self:assume(condition)
    if condition.never then
        block.is_dead = true
        return DEAD_BEGIN
    elseif block.is_loop then
        return ("if (%s) continue;"):format(condition:negated())
    end
    block.braces = block.braces + 1
    return ("if (%s) {"):format(condition)
end

---Opens a block that runs where the condition holds; `close` ends it.
---@param condition Condition
---@return string
function Kernel:when(condition)
    table.insert(self.blocks, { braces = 0, shadowed = {} })
    return self:skip_unless(condition)
end

---@return string
function Kernel:close()
    local block = table.remove(self.blocks)
    self.apart = not block.ends_apart and self.apart or nil
    for name, value in pairs(block.shadowed) do
        self.names[name] = value
    end
    return (block.is_dead and DEAD_END or "") .. ("}"):rep(block.braces, "\n")
end

---@return boolean divergent whether some lanes of a sub-group may be missing here
function Kernel:is_divergent()
    for _, block in ipairs(self.blocks) do
        if block.varying then
            return true
        end
    end
    return false
end

---Adds this kernel to the program, as its next launch.
---@param body string
function Kernel:launch(body)
    assert(#self.blocks == 1, "a block is still open")
    local program = self.program
    local target, attributes = program.target, { ("reqd_work_group_size(%d, 1, 1)"):format(self.group_size) }
    if self.most_registers and target.limit_registers then
        target.limit_registers(program, self.most_registers)
        attributes = {}
    end
    local launch = {
        name = text.join({ program.name, self.options.suffix }, "_"),
        summary = self.options.summary,
        body = host.prune("{\n" .. body:gsub("%b" .. DEAD_BEGIN .. DEAD_END, "") .. "\n}"),
        writes = self.writes,
        attributes = text.concat(attributes, target.attributes and target.attributes(self) or {}),
        groups = self.groups,
        group_size = self.group_size,
        is_preparation = self.options.is_preparation,
    }
    local last = program.launches[#program.launches]
    if target.joins_launches and last and joining.can_join(program, last, launch) then
        program.launches[#program.launches] = joining.join(program, last, launch)
    else
        table.insert(program.launches, launch)
    end
end

return Kernel
