-- Prints a spec with `rounds` random kernels for each variant that runs on a target. A variant that no drawn problem
-- suits, on any target, is a failure.
local driver = require "lib.driver"
local kernels = require "support.kernels"
local options = require "options"
local text = require "lib.text"

local function find_target(draw)
    for _ = 1, kernels.SEARCHES do
        for _, target in ipairs(text.concat({ options.target }, driver.targets())) do
            if draw(target, {}) then
                return target
            end
        end
    end
end

require("support.problems").seed(options.seed)
kernels.each_variant(function(op, found)
    local cases, is_absent = kernels.param_cases(found.variant), false
    local function draw(target, params)
        return kernels.draw(op, found, target, params, options.most_work)
    end
    for round = 1, options.rounds do
        test(op .. " " .. found.name, function()
            local case = cases[(round - 1) % #cases + 1]
            -- A target may refuse a value, as `intel` does a width block of 5.
            local spec = not is_absent and (draw(options.target, case) or draw(options.target, {}))
            if spec then
                print(('kernel "%s_%s_%d" %s'):format(op, found.name, round, kernels.serialise(spec)))
            elseif round == 1 then
                local suited = assert(find_target(draw), "no drawn problem suits this variant on any target")
                is_absent = suited ~= options.target
            end
        end)
    end
end)
