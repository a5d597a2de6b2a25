-- A choice is what tuning decides: a variant and some of its parameters, written as "tile stages=4 tile_m=64".
-- The parameters that it leaves out keep their defaults, which may depend on the others.
local canonical = require "front.canonical"
local driver = require "lib.driver"
local text = require "lib.text"
local values = require "front.values"

local choices = {}

---@class Choice
---@field variant string
---@field params table<string, integer|string>
---@field latest? string the parameter that is written last

---@param map table?
---@param latest string?
---@return string[] words NAME=VALUE, sorted but for `latest`
local function assignments(map, latest)
    local words = {}
    for _, name in ipairs(values.sorted_keys(map or {})) do
        words[#words + 1] = name ~= latest and ("%s=%s"):format(name, map and map[name]) or nil
    end
    words[#words + 1] = map and latest and ("%s=%s"):format(latest, map[latest]) or nil
    return words
end

---@param choice Choice
---@return string
function choices.text(choice)
    return text.join({ choice.variant, assignments(choice.params, choice.latest) }, " ")
end

---@param written string
---@return Choice? choice nil if it is malformed
function choices.parse(written)
    local words = values.words(written)
    local choice = { variant = table.remove(words, 1), params = {} }
    for _, word in ipairs(words) do
        local name, value = word:match "^([%w_]+)=(.+)$"
        if not name or choice.params[name] then
            return nil
        end
        choice.params[name], choice.latest = value:find "^%-?%d+$" and tonumber(value) or value, name
    end
    return choice.variant and not choice.variant:find "=" and choice or nil
end

---What the spec and the command line have decided. A choice holds only beside the same decisions.
---@param request Request
---@return string
function choices.fixed(request)
    local variant = assignments { variant = request.variant }
    return text.join({ variant, assignments(request.params), assignments(request.settings) }, " ")
end

---@param problem Problem
---@param name string
---@return table<string, Choices>? declared nil if there is no such variant
local function params_of(problem, name)
    for _, found in ipairs(driver.variants_of(problem.op)) do
        if found.name == name then
            return found.variant.params or {}
        end
    end
end

---The parameters of a variant that tuning may set.
---@param problem Problem
---@param request Request
---@param variant string
---@return table<string, Choices>
function choices.open_params(problem, request, variant)
    local open = {}
    for name, declared in pairs(params_of(problem, variant) or {}) do
        open[name] = not declared.by_spec_only and (request.params or {})[name] == nil and declared or nil
    end
    return open
end

---@param kernel Generated
---@return string
local function layouts_of(kernel)
    return text.join(text.map(kernel.buffers, function(buffer)
        return buffer.tag or ""
    end))
end

---The variants that tuning may take: those that apply, and heed the spec's parameters as the default does. Only a
---convolution's open layouts are a means to speed; elementwise work in other layouts is other work.
---@param problem Problem
---@param request Request
---@return string[]
function choices.variants(problem, request)
    local default, names = driver.generate(problem, request), {}
    for _, variant in ipairs(driver.ranking(problem, request)) do
        -- One that raises an error stays, for the search to name and leave out.
        local is_sound, kernel = pcall(driver.generate, problem, text.with(request, { variant = variant }))
        local heeds = not is_sound
            or not kernel.skip and (problem.conv ~= nil or layouts_of(kernel) == layouts_of(default))
        for name in pairs(request.params or {}) do
            local default_has_it = params_of(problem, default.variant)[name] ~= nil
            heeds = heeds and (params_of(problem, variant)[name] ~= nil or not default_has_it)
        end
        names[#names + 1] = heeds and variant or nil
    end
    return names
end

---@param problem Problem
---@param request Request
---@param choice Choice
---@return Generated
function choices.generate(problem, request, choice)
    if not params_of(problem, choice.variant) or (request.variant or choice.variant) ~= choice.variant then
        return { skip = ("the variant cannot be %s"):format(choice.variant) }
    end
    local open = choices.open_params(problem, request, choice.variant)
    for _, name in ipairs(values.sorted_keys(choice.params)) do
        if not open[name] then
            return { skip = ("%s is not a parameter of variant %s that tuning may set"):format(name, choice.variant) }
        elseif not driver.allows(choice.params[name], open[name]) then
            return { skip = ("%s cannot be %s"):format(name, choice.params[name]) }
        end
    end
    local params = text.with(choice.params, request.params or {})
    return driver.generate(problem, text.with(request, { variant = choice.variant, params = params }))
end

---The choice that gives this kernel even after the defaults change.
---@param problem Problem
---@param request Request
---@param kernel Generated
---@return Choice
function choices.pinned(problem, request, kernel)
    local params = {}
    for name, declared in pairs(choices.open_params(problem, request, kernel.variant)) do
        params[name] = driver.allows(kernel.params[name], declared) and kernel.params[name] or nil
    end
    return { variant = kernel.variant, params = params }
end

---A short name that two choices share if they run the same code in the same way.
---@param kernel Generated
---@return string
function choices.identity(kernel)
    local parts = { (kernel.source:gsub("//[^\n]*", "")), kernel.options }
    for _, launch in ipairs(kernel.launches) do
        parts[#parts + 1] = table.concat(text.concat(launch.global, launch["local"]), " ")
    end
    return ("%08x"):format(canonical.hash(table.concat(parts, "\n")) >> 32)
end

return choices
