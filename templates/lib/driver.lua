-- From a resolved problem to a kernel: finds the target and the op's variants, and builds the best that applies.
local Kernel = require "lib.kernel"
local Program = require "lib.program"
local errors = require "front.errors"
local modules = require "front.modules"
local source = require "lib.source"
local text = require "lib.text"
local values = require "front.values"

local driver = {}

---A list of values, or the integers from 1 to `most`.
---@class Choices
---@field [integer] integer|string
---@field most? integer
---@field by_spec_only? boolean it changes more than speed, so tuning leaves it alone

---@type table<string, Choices>
local SETTING_CHOICES = {
    lanes = { 8, 16 },
    registers = { 16, 32, 64, 128 },
    vector_bytes = { 8, 16, 32, 64 },
    group_size = Kernel.GROUP_SIZES,
}

---@class Target
---@field settings table<string, integer|boolean> defaults that a spec can override
---@field attributes? fun(kernel: Kernel): string[]
---@field most_threads? integer in a work-group, where every device is known to allow more than `group_size`
---@field prefers_aligned? boolean unaligned vector accesses are slow
---@field may_saturate_nan? boolean its drivers are not all known to convert an f32 NaN to the integer 0
---@field adds_to_quiet? boolean a NaN is made quiet by adding it to itself, rather than by setting its bit
---@field is_serial? boolean a work-group's items run one after another, so branches are cheap and index arithmetic not
---@field stream? fun(address: string, value: string): string a store of an aligned vector that bypasses the caches
---@field read_advised? fun(program: Program, advice: Advice, words: integer): string names a guarded read
---@field keep_word? fun(program: Program): string names an identity on uint that its compiler cannot see through
---@field limit_registers? fun(program: Program, count: integer) of the one kernel that has no required work-group size
---@field turns_tf32? boolean a weight gradient's tf32 operands are transposed on their way to local memory
---@field has_tall_windows? boolean a tile that holds its window keeps its height with many columns
---@field joins_launches? boolean preparations had better share a launch
---@field block_read? fun(pack: Pack, view: View, start: Expr): string
---@field block_write? fun(pack: Pack, view: View, start: Expr, value: string): string
---@field atomic_add? fun(program: Program): string? names a native f32 atomic add
---@field convert? fun(program: Program, from: DataType, to: DataType, width: integer): string? a faster one
---@field multiply_add? fun(program: Program, c_type: string): string names a function to use in place of fma
---@field math? fun(program: Program, name: MathFunction, c_type: string): string names its own version, for f32
---@field unaligned? fun(program: Program, c_type: string, alignment: integer): string a type to use in place of vload
---@field dot4? fun(program: Program, a: DataType, b: DataType, width: integer): string?
---@field dot4_registers? integer vectors that it spreads each operand over, if several
---@field transpose_bytes? fun(program: Program): string names a function that turns a uint4 of bytes over
---@field lanes? string the module of its lane primitives
---@field tiles? string the module of its tile primitives

---@class Variant
---@field priority integer|fun(problem: Problem, target: Target, params: table): integer the highest that applies wins
---@field params? table<string, Choices>
---@field build fun(program: Program)

---@class Op
---@field shares? string another op, whose variants serve this one too
---@field summary fun(problem: Problem): string
---@field operations fun(problem: Problem): integer

---@class Request
---@field name string
---@field origin? string
---@field target string
---@field variant? string
---@field params? table
---@field settings? table

---@param folder string
---@return string[]
local function modules_in(folder)
    local names = {}
    for _, entry in ipairs(host.list(folder)) do
        names[#names + 1] = entry:match "^(.+)%.lua$"
    end
    table.sort(names)
    return names
end

---@return string[]
function driver.targets()
    return modules_in "targets"
end

local OP_FIELDS = { summary = "function", operations = "function", shares = "string|nil" }
local VARIANT_FIELDS = { priority = "number|function", params = "table|nil", build = "function" }

---@param name string
---@return Op
function driver.op(name)
    return modules.load("ops/" .. name .. "/op.lua", OP_FIELDS)
end

---@param problem Problem
---@return string summary
---@return integer operations
function driver.describe(problem)
    local op, path = driver.op(problem.op), ("ops/%s/op.lua"):format(problem.op)
    local summary, operations = op.summary(problem), op.operations(problem)
    if type(summary) ~= "string" or summary:find "[%c\\]" or not utf8.len(summary) then
        modules.reject(path, "summary must return one line of text, without a backslash")
    elseif type(operations) ~= "number" or (math.tointeger(operations) or -1) < 0 then
        modules.reject(path, "operations must return a whole number from 0 up, not %s", operations)
    end
    return summary, math.tointeger(operations) --[[@as integer]]
end

---Tuning writes values as words, and tells integers by their digits.
---@param choices any
---@return boolean
local function is_well_declared(choices)
    if type(choices) ~= "table" then
        return false
    elseif choices.most then
        return math.type(choices.most) == "integer" and choices.most > 0
    end
    for _, value in ipairs(choices) do
        local is_word = type(value) == "string" and value:find "^%g+$" and not tonumber(value)
        if not (is_word or math.type(value) == "integer") or type(value) ~= type(choices[1]) then
            return false
        end
    end
    return #choices > 0
end

---@param path string
---@return Variant
local function load_variant(path)
    local variant = modules.load(path, VARIANT_FIELDS)
    for _, name in ipairs(values.sorted_keys(variant.params or {})) do
        if not is_well_declared(variant.params[name]) then
            modules.reject(path, "the parameter %s must be a list of integers, a list of words, or { most = N }", name)
        end
    end
    return variant
end

---@alias FoundVariant { name: string, path: string, variant: Variant }

---@type table<string, FoundVariant[]>
local variants_by_op = {}

---@param op string
---@return FoundVariant[]
function driver.variants_of(op)
    if not variants_by_op[op] then
        local shares = driver.op(op).shares
        variants_by_op[op] = text.concat(
            shares and driver.variants_of(shares) or {},
            text.map(modules_in("ops/" .. op .. "/variants"), function(name)
                local path = ("ops/%s/variants/%s.lua"):format(op, name)
                return { name = name, path = path, variant = load_variant(path) }
            end)
        )
    end
    return variants_by_op[op]
end

---@param value any
---@param choices Choices
---@return boolean
function driver.allows(value, choices)
    if choices.most then
        return math.type(value) == "integer" and value >= 1 and value <= choices.most
    end
    return math.type(value) ~= "float" and values.contains(choices, value)
end

---@param what string
---@param value any
---@param choices Choices
local function check_choice(what, value, choices)
    if driver.allows(value, choices) then
        return
    elseif choices.most then
        errors.bad_input("%s must be an integer from 1 to %d, not %s", what, choices.most, tostring(value))
    end
    errors.bad_input("%s cannot be %s; it takes: %s", what, tostring(value), table.concat(choices, ", "))
end

---A spec's settings serve all its targets, so each need only be known to one.
---@param request Request
---@param target Target
local function resolve_settings(request, target)
    local settings = text.with(target.settings, {})
    if not request.settings then
        return settings
    end
    local defaults = {}
    for _, other in ipairs(driver.targets()) do
        defaults = text.with(defaults, require("targets." .. other).settings)
    end
    values.check_keys("setting", request.settings, values.sorted_keys(defaults))
    for _, name in ipairs(values.sorted_keys(request.settings)) do
        local value = request.settings[name]
        if type(defaults[name]) == "boolean" then
            values.typed("setting " .. name, value, "boolean")
        else
            check_choice("setting " .. name, value, SETTING_CHOICES[name] or { most = 1 << 30 })
        end
        settings[name] = settings[name] ~= nil and value
    end
    return settings
end

---Likewise, each parameter need only be known to one of the candidates.
---@param request Request
---@param candidates FoundVariant[]
local function check_params(request, candidates)
    local known = {}
    for _, found in ipairs(candidates) do
        known = text.with(known, found.variant.params or {})
    end
    values.check_keys("parameter", request.params or {}, values.sorted_keys(known))
    for _, name in ipairs(values.sorted_keys(request.params or {})) do
        check_choice("parameter " .. name, request.params[name], known[name])
    end
end

---@param variant Variant
---@param problem Problem
---@param request Request
---@return number
local function priority_of(variant, problem, request)
    local priority, target = variant.priority, require("targets." .. request.target)
    return type(priority) == "function" and priority(problem, target, request.params or {}) or priority --[[@as number]]
end

---@param problem Problem
---@param request Request
---@return FoundVariant[] candidates best first
local function candidates_for(problem, request)
    local candidates, priorities = {}, {}
    for _, found in ipairs(driver.variants_of(problem.op)) do
        priorities[found] = priority_of(found.variant, problem, request)
        candidates[#candidates + 1] = (request.variant or found.name) == found.name and found or nil
    end
    if #candidates == 0 and not request.variant then
        errors.bad_input("there is no variant in ops/%s/variants/", problem.op)
    elseif #candidates == 0 then
        errors.unknown(
            "variant",
            request.variant,
            text.map(driver.variants_of(problem.op), function(found)
                return found.name
            end)
        )
    end
    check_params(request, driver.variants_of(problem.op))
    table.sort(candidates, function(a, b)
        return priorities[a] > priorities[b] or (priorities[a] == priorities[b] and a.name < b.name)
    end)
    return candidates
end

---@param problem Problem
---@param request Request
---@param variant Variant
---@return Program?
---@return { inapplicable: string, final?: boolean } refusal
local function build(problem, request, variant)
    local target = require("targets." .. request.target)
    local given = {}
    for name in pairs(variant.params or {}) do
        given[name] = request.params and request.params[name]
    end
    local function new_program()
        return Program.new(problem, request.name, target, resolve_settings(request, target), given)
    end
    local program = new_program()
    local built, failure = pcall(variant.build, program)
    if not built and not (type(failure) == "table" and failure.inapplicable) then
        variant.build(new_program()) -- fails alike, with the frames that pcall dropped
        error(failure, 0)
    end
    return built and program or nil, failure --[[@as table]]
end

---@param problem Problem
---@param request Request
---@return string[] names of the variants that the request allows, best first, whether or not they apply
function driver.ranking(problem, request)
    return text.map(candidates_for(problem, request), function(found)
        return found.name
    end)
end

---Tries every variant, whichever the request names.
---@param problem Problem
---@param request Request
---@return { found: FoundVariant, priority: number, refusal: string? }[] verdicts best first
function driver.survey(problem, request)
    return text.map(candidates_for(problem, text.with(request, { variant = false })), function(found)
        local program, refusal = build(problem, request, found.variant)
        local priority = priority_of(found.variant, problem, request)
        return { found = found, priority = priority, refusal = not program and refusal.inapplicable or nil }
    end)
end

---@param problem Problem
---@param request Request
---@return string[] names of the variants that apply, best first
function driver.variants(problem, request)
    local names = {}
    for _, verdict in ipairs(driver.survey(problem, request)) do
        names[#names + 1] = not verdict.refusal and verdict.found.name or nil
    end
    return names
end

---@param problem Problem
---@param request Request
---@return table result `{ skip = reason }`, or the source and what its manifest says
function driver.generate(problem, request)
    local reason
    for _, found in ipairs(candidates_for(problem, request)) do
        local program, refusal = build(problem, request, found.variant)
        if program then
            local summary, operations = driver.describe(problem)
            return source.assemble(program, {
                origin = request.origin,
                target = request.target,
                variant = found.name,
                template = found.path,
                summary = summary,
                operations = operations,
            })
        end
        reason = ("variant %s does not apply: %s"):format(found.name, refusal.inapplicable)
        if refusal.final then
            break
        end
    end
    return { skip = reason }
end

---@param kernel_source string for `nvidia`
---@return string source that runs on 32-lane sub-groups instead
function driver.emulate(kernel_source)
    return require "targets.nvidia.emulation"(kernel_source)
end

return driver
