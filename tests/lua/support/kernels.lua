-- Draws random kernels. Variants, parameters and settings are found in templates/, so a new one needs no edit here.
local driver = require "lib.driver"
local errors = require "front.errors"
local problems = require "support.problems"
local resolve = require("front.spec").resolve
local sorted_keys = require("front.values").sorted_keys
local text = require "lib.text"

local kernels = {}

local MOST_DRAWS, MOST_BUILDS = 4000, 120
-- Of a parameter that takes any count, the values that are tried.
local COUNTS = { 1, 2, 3, 4, 5, 7, 8, 11, 16 }

-- How often to go through the targets before giving up on a variant. One for rare problems can go unmet in a pass.
kernels.SEARCHES = 8

local function values_of(choices)
    return choices.most and text.map(COUNTS, function(count)
        return math.min(count, choices.most)
    end) or choices
end

-- Calls `action(op, found)` for each variant of each op.
function kernels.each_variant(action)
    for _, op in ipairs(host.list "ops") do
        for _, found in ipairs(driver.variants_of(op)) do
            action(op, found)
        end
    end
end

-- The defaults and each value of each parameter, shuffled. One kernel for each covers them all.
function kernels.param_cases(variant)
    local cases = { {} }
    for _, name in ipairs(sorted_keys(variant.params or {})) do
        for _, value in ipairs(values_of(variant.params[name])) do
            table.insert(cases, problems.below(#cases + 1) + 1, { [name] = value })
        end
    end
    return cases
end

local function draw_params(declared, wanted)
    local params = {}
    for _, name in ipairs(next(wanted) and sorted_keys(declared) or {}) do
        params[name] = wanted[name] or problems.chance(25) and problems.pick(values_of(declared[name])) or nil
    end
    return params
end

local function draw_settings(target)
    local settings, defaults = {}, require("targets." .. target).settings
    for _, name in ipairs(sorted_keys(defaults)) do
        if type(defaults[name]) == "boolean" then
            settings[name] = problems.chance(50)
        end
    end
    -- With few units to fill, small problems get the tiles of large ones.
    local others = {
        compute_units = problems.chance(50) and { 1, 2, 7 },
        parallel_items = problems.chance(30) and { 1, 16, 200 },
        lanes = problems.chance(15) and { 8 },
        registers = problems.chance(10) and { 16, 32, 64 },
        vector_bytes = problems.chance(10) and { 8, 16, 32, 64 },
        group_size = problems.chance(10) and { 32, 64, 128 },
        cache_bytes = problems.chance(10) and { 4096 },
    }
    for _, name in ipairs(sorted_keys(others)) do
        settings[name] = defaults[name] and others[name] and problems.pick(others[name]) or nil
    end
    return settings
end

-- Multiplications and elements, which is what checking a problem costs.
local function work_of(problem)
    local work = require("ops." .. problem.op .. ".op").operations(problem)
    for _, tensor in ipairs(problem.tensors) do
        local elements = 1
        for _, size in ipairs(tensor.dims) do
            elements = elements * size
        end
        work = work + 30 * elements
    end
    return work
end

-- Returns a spec that suits the variant, with the `wanted` parameters, and the generated kernel; or nothing.
function kernels.draw(op, found, target, wanted, most_work)
    local builds = 0
    for _ = 1, MOST_DRAWS do
        local params, tiles = draw_params(found.variant.params, wanted), {}
        for _, name in ipairs(sorted_keys(params)) do
            tiles[#tiles + 1] = math.type(params[name]) and params[name] or nil
        end
        problems.favour(tiles)
        local spec = text.with(problems[op](), { op = op, variant = found.name, params = params })
        local problem = errors.unless_unsupported(resolve, spec)
        if problem and work_of(problem) <= most_work then
            spec.settings, builds = draw_settings(target), builds + 1
            local generated = driver.generate(problem, text.with(spec, { name = "drawn", target = target }))
            if not generated.skip then
                return spec, generated
            elseif builds == MOST_BUILDS then
                break
            end
        end
    end
end

-- As it would be written in a spec.
function kernels.serialise(value)
    if type(value) ~= "table" then
        return ("%q"):format(value)
    end
    local items = text.map(value, kernels.serialise)
    for _, key in ipairs(sorted_keys(value)) do
        items[#items + 1] = type(key) == "string" and key .. " = " .. kernels.serialise(value[key]) or nil
    end
    return "{ " .. table.concat(items, ", ") .. " }"
end

return kernels
