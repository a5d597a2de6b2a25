-- Applies the entries of a tuning file, which generator/tuning.c reads.
local choices = require "front.choices"
local driver = require "lib.driver"
local errors = require "front.errors"
local values = require "front.values"

local tuning = {}

---@type table<string, { where: string, choice: Choice?, is_reported: boolean? }>
local entries = {}
---@type table<string, boolean> for each kernel so far, by its file's name
local has_entry = {}
---@type table<string, true> targets of the entries
local tuned_targets = {}
---@type table<string, true> targets for which a kernel without an entry has one
local other_targets = {}

---@param problem string
---@param target string
---@param fixed string
---@return string
local function key_of(problem, target, fixed)
    return table.concat({ problem, target, fixed }, "\n")
end

---@param where string "file:line"
---@param problem string
---@param target string
---@param fixed string
---@param written string? nil where the default is best
function tuning.add(where, problem, target, fixed, written)
    local choice = written and choices.parse(written)
    if written and not choice then
        errors.set_subject(nil)
        errors.bad_input("the choice '%s' must have the form VARIANT NAME=VALUE..., with each name once", written)
    end
    entries[key_of(problem, target, fixed)] = { where = where, choice = choice }
    tuned_targets[target] = true
end

---As driver.generate, with the entry's choice if there is one and it still gives a kernel. `tuned` is then the entry.
---@param problem Problem
---@param request Request
---@return Generated
function tuning.generate(problem, request)
    local fixed = choices.fixed(request)
    local entry = entries[key_of(problem.text, request.target, fixed)]
    for target in pairs(entry and {} or tuned_targets) do
        other_targets[target] = other_targets[target] or entries[key_of(problem.text, target, fixed)] and true
    end
    has_entry[request.name .. "." .. request.target] = entry ~= nil
    local kernel = entry and entry.choice and choices.generate(problem, request, entry.choice)
    if kernel and kernel.skip and not entry.is_reported then
        entry.is_reported = true
        local message = "%s: this entry is stale: %s; %s has the default until `kernmint tune` runs again"
        print(message:format(entry.where, errors.printable(kernel.skip), request.name))
    end
    if not kernel or kernel.skip then
        return driver.generate(problem, request)
    end
    kernel.tuned = entry
    return kernel
end

---@param path string
function tuning.report_untuned(path)
    local kernels, untuned = 0, 0
    for _, is_tuned in pairs(has_entry) do
        kernels, untuned = kernels + 1, untuned + (is_tuned and 0 or 1)
    end
    if untuned > 0 then
        local others = table.concat(values.sorted_keys(other_targets), ", ")
        local hint = others == "" and "" or "; it has entries for them on other targets: " .. others
        print(("%s: no entry for %d of %d kernels, which have the defaults%s"):format(path, untuned, kernels, hint))
    end
    has_entry, other_targets = {}, {}
end

return tuning
