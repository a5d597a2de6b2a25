-- What generator/generator.c calls. An input is the number of a kernel that a spec declared, or a benchdnn problem.
local canonical = require "front.canonical"
local driver = require "lib.driver"
local errors = require "front.errors"
local manifest = require "front.manifest"
local spec = require "front.spec"
local values = require "front.values"

local main = {}

---@alias Input integer|BenchdnnProblem

---An input, resolved.
---@class Job
---@field name string
---@field text string
---@field spec Spec
---@field problem Problem? nil if there is a `skip`
---@field skip string?
---@field origin string? the spec file's name

---@type string?, string?
local chosen_target, chosen_variant
---@type table<integer|string, Declaration>
local declared = {}
---@type table<string, integer> the hash of each file name's problem, so far
local emitted = {}
---@type Job, Request[]
local current, waiting
local generate = driver.generate
local has_noted_target = false

---@param target any
local function check_target(target)
    if not values.contains(driver.targets(), target) then
        errors.unknown("target", target, driver.targets())
    end
end

---@param target string?
---@param variant string?
function main.configure(target, variant)
    chosen_target, chosen_variant = target, variant
    if target then
        check_target(target)
    end
end

---Makes kernels follow a tuning file. add_tuning() then takes its entries, and report_untuned() ends the stream.
function main.use_tuning()
    local tuning = require "front.tuning"
    generate, main.add_tuning, main.report_untuned = tuning.generate, tuning.add, tuning.report_untuned
end

---@param path string
---@param text string
---@return string[] positions "file:line" of each kernel that it declares
function main.load_spec(path, text)
    local first, positions = #declared + 1, {}
    spec.load(path, text, declared)
    for i = first, #declared do
        positions[#positions + 1] = path .. ":" .. declared[i].line
    end
    return positions
end

---@param driver_name string
---@param word string
---@param items string[]
---@return boolean
function main.check_option(driver_name, word, items)
    return require("front.options").check(driver_name, word, items)
end

---@param declaration Declaration
---@return Job
local function spec_job(declaration)
    errors.set_subject(("kernel '%s'"):format(declaration.name))
    local body = declaration.spec
    local problem = spec.resolve(body)
    local targets = values.list("targets", body.targets, "string")
    if body.targets and #targets == 0 then
        errors.bad_input("targets is empty")
    end
    local named = {}
    for _, target in ipairs(targets) do
        check_target(target)
        if named[target] then
            errors.bad_input("targets names %s twice", target)
        end
        named[target] = true
    end
    if body.variant ~= nil then
        values.typed("variant", body.variant, "string")
    end
    if body.params ~= nil then
        values.typed("params", body.params, "table")
    end
    if body.settings ~= nil then
        values.typed("settings", body.settings, "table")
    end
    -- The file's name goes into a comment, which a line end, backslash or trigraph could leave.
    local origin = declaration.path:gsub(".*/", ""):gsub("[\x80-\xBF]", ""):gsub("[^%w ._+-]", "_")
    return { name = declaration.name, text = problem.text, spec = body, problem = problem, origin = origin }
end

---@param given BenchdnnProblem
---@return Job
local function benchdnn_job(given)
    local benchdnn = require "front.benchdnn"
    errors.set_subject(given.descriptor)
    local problem, skip = errors.unless_unsupported(function()
        return spec.resolve(benchdnn.spec(given))
    end)
    local text = problem and problem.text or benchdnn.text(given)
    local name = problem and canonical.name(problem)
        or ("%s_%s"):format(given.driver, text:match(".* (.*)"):gsub("%W", "_"):sub(1, 60))
    return { name = name, text = text .. benchdnn.label(given), spec = {}, problem = problem, skip = skip }
end

---@param input Input
---@return Job
function main.check(input)
    if type(input) == "table" then
        return benchdnn_job(input)
    end
    return spec_job(declared[input])
end

---@param job Job
---@param name string
---@param target string
---@param variant string?
---@return Request
local function request_for(job, name, target, variant)
    return {
        name = name,
        origin = job.origin,
        target = target,
        variant = variant,
        params = job.spec.params,
        settings = job.spec.settings,
    }
end

---@param job Job
---@return string[]
local function own_targets(job)
    return job.spec.targets or { "portable" }
end

---Makes `input` the problem whose kernels next_kernel() gives.
---@param input Input
function main.start(input)
    current, waiting = main.check(input), {}
    local variant = chosen_variant or current.spec.variant
    for _, target in ipairs(chosen_target and { chosen_target } or own_targets(current)) do
        if variant == "all" and current.problem then
            for _, each in ipairs(driver.variants(current.problem, request_for(current, current.name, target))) do
                table.insert(waiting, request_for(current, current.name .. "_" .. each:gsub("%W", "_"), target, each))
            end
        else
            table.insert(waiting, request_for(current, current.name, target, variant ~= "all" and variant or nil))
        end
    end
end

---@param request Request
---@param problem Problem
---@return boolean is_repeat
local function claim_name(request, problem)
    local file = request.name .. "." .. request.target
    local hash = canonical.hash(current.origin and current.name or problem.text)
    local earlier = emitted[file]
    if earlier and earlier ~= hash then
        errors.bad_input("two different kernels are named %s", request.name)
    end
    emitted[file] = hash
    return earlier ~= nil
end

---The strings of a `struct generated_kernel`: name, problem, target, variant, skip, source and manifest.
---@param job Job
---@param request Request
---@param kernel Generated
---@return string, string, string, string, string?, string?, string?
local function fields_of(job, request, kernel)
    if not job.problem or kernel.skip then
        return request.name, job.text, request.target, request.variant or "", errors.printable(kernel.skip), nil, nil
    end
    local source, described = host.format(kernel.source), manifest.text(job.problem, request, kernel)
    return request.name, job.text, request.target, kernel.variant, nil, source, described
end

---@param op string
---@return boolean
local function has_chosen_variant(op)
    for _, found in ipairs(driver.variants_of(op)) do
        if found.name == chosen_variant then
            return true
        end
    end
    return false
end

-----variant covers inputs of any op, so another op's variant is a skip. One that no op has is left to be an error.
---@param problem Problem
---@return { skip: string }?
local function skip_for_other_op(problem)
    if not chosen_variant or chosen_variant == "all" or has_chosen_variant(problem.op) then
        return nil
    end
    for _, op in ipairs(spec.ops()) do
        if has_chosen_variant(op) then
            return { skip = ("variant %s does not apply: %s has no such variant"):format(chosen_variant, problem.op) }
        end
    end
end

---Whether the kernel is a repeat, and its fields; nothing when the current problem has no more.
---@return boolean?
---@return string? ...
function main.next_kernel()
    local request, problem = table.remove(waiting, 1), current.problem
    if not request then
        return
    end
    local kernel = problem and (skip_for_other_op(problem) or generate(problem, request)) or { skip = current.skip }
    return problem ~= nil and not kernel.skip and claim_name(request, problem), fields_of(current, request, kernel)
end

---Makes a function that C calls with a kernel that next_kernel() gave, not skipped, and perhaps a choice.
---@param action fun(job: Job, request: Request, choice: Choice?): ...
---@return fun(input: Input, name: string, target: string, variant: string, choice: string?): ...
local function about_kernel(action)
    return function(input, name, target, variant, choice)
        local job = main.check(input)
        local asked = chosen_variant or job.spec.variant
        local request = request_for(job, name, target, asked == "all" and variant or asked)
        return action(job, request, choice and require("front.choices").parse(choice))
    end
end

---Its unformatted source.
main.render_again = about_kernel(function(job, request, choice)
    if choice then
        request.variant, request.params = choice.variant, choice.params
    end
    return job.problem and generate(job.problem, request).source
end)

---What is fixed, and the open variants, one a line.
main.space = about_kernel(function(job, request)
    local choices = require "front.choices"
    if job.origin and not values.contains(own_targets(job), request.target) and not has_noted_target then
        has_noted_target = true
        local note = "%s: tuning for %s, but its spec's targets are %s; `gen` follows the entry only with --target %s"
        print(note:format(job.name, request.target, table.concat(own_targets(job), ", "), request.target))
    end
    return choices.fixed(request), table.concat(choices.variants(job.problem, request), "\n")
end)

---The choice when pinned, its identity, and the fields of its kernel.
main.choose = about_kernel(function(job, request, choice)
    local choices = require "front.choices"
    local kernel = choice and choices.generate(job.problem, request, choice) or { skip = "the choice is malformed" }
    local pinned = not kernel.skip and choices.text(choices.pinned(job.problem, request, kernel))
    return pinned, pinned and choices.identity(kernel), fields_of(job, request, kernel)
end)

---One a line.
main.neighbours = about_kernel(function(job, request, choice)
    return table.concat(require "front.neighbours"(job.problem, request, assert(choice)), "\n")
end)

---As JSON.
main.explain = about_kernel(function(job, request)
    if not job.problem then
        return "{}"
    end
    local kernel = skip_for_other_op(job.problem) or generate(job.problem, request)
    return manifest.json(require "front.explanation"(job.problem, request, kernel))
end)

---@param op string
---@param variant string?
---@return string[]
function main.new_files(op, variant)
    local starts = require "front.starts"
    return variant and starts.variant(op, variant) or starts.op(op)
end

main.emulate = driver.emulate

return main
