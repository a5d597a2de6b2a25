-- The rules that every generated file keeps, over random kernels of every variant and target.
local choices = require "front.choices"
local driver = require "lib.driver"
local kernels = require "support.kernels"
local resolve = require("front.spec").resolve
local text = require "lib.text"

local ROUNDS, MOST_WORK = 3, 1e10

local FORBIDDEN = {
    { "%* 1[^%w.]", "a product with 1" },
    { "[^%w._]1 %* ", "a product with 1" },
    { "[/%%] 1[^%w.]", "a division by 1" },
    { "%* 0[^%w.]", "a product with 0" },
    { "[+-] 0[^%w.]", "a sum with 0" },
    { "[(%[=,] ?0 %+ ", "a sum with 0" },
    { "[<>][<>] 0[^%w.]", "a shift by 0" },
    { "%+ %-", "a sum with a negated term" },
    { "if %(%d+%)", "a constant condition" },
    { "if %(true", "a constant condition" },
    { "if %(false", "a constant condition" },
    { " true [?&|]", "a constant condition" },
    { " false [?&|]", "a constant condition" },
    { "if %(%-?%d+ [<>=!]=? %-?%d+%)", "a constant condition" },
    { "%) {%s*}", "an empty block" },
    { "[^%w_]nil[^%w_]", "nil" },
}

local function count_uses(code, name)
    return select(2, code:gsub("%f[%w_]" .. name .. "%f[^%w_]", ""))
end

-- Returns the first rule that the source breaks, and the text that breaks it.
local function find_fault(source)
    for line in source:gmatch "[^\n]+" do
        local fault = #line > 120 and "a line past 120 columns"
            or line:find "^%s*#" and not line:find "^%s*#pragma " and "a directive"
            or (line:find "[^ -~]" or line:find " $") and "stray white space or bytes"
        if fault then
            return fault, line
        end
    end
    local code = source:gsub("//[^\n]*", "")
    for _, rule in ipairs(FORBIDDEN) do
        local position = code:find(rule[1])
        if position then
            return rule[2], code:sub(math.max(position - 40, 1), position + 40)
        end
    end
    -- Emulated products finish at once, so only the text shows a missing wait.
    local after_products = code:match "^.*ptx_commit_products%(%);(.*)"
    if after_products and not after_products:find "ptx_wait_for_products_0%(%);.*ptx_pin_" then
        return "sums that are read while products may run", after_products:sub(1, 200)
    end
    for name in code:gmatch "\nstatic [^(]-([%w_]+)%(" do
        if count_uses(code, name) < 2 then
            return "an unused helper", name
        end
    end
    for name in (code:match "\nenum (%b{})" or ""):gmatch "([%w_]+) =" do
        if count_uses(code, name) < 2 then
            return "an unused size", name
        end
    end
end

test("each rule catches its fault", function()
    local faults = {
        ["#define N 4"] = "a directive",
        [("x"):rep(121)] = "a line past 120 columns",
        ["a[i * 1];"] = "a product with 1",
        ["a[i + 0];"] = "a sum with 0",
        ["if (0) a++;"] = "a constant condition",
        ["\nstatic inline int twice(int a) { return a + a; }"] = "an unused helper",
        ["ptx_commit_products(); ptx_wait_for_products_1();"] = "sums that are read while products may run",
        ["\nenum { IC = 4 };"] = "an unused size",
    }
    for source, fault in pairs(faults) do
        expect_equal((find_fault(source)), fault)
    end
    expect_equal(find_fault "#pragma unroll\na[i * 16 + 0x1] = b * 1.5f;", nil)
end)

-- A spec or a tuning file that copies the variant and parameters from a kernel's header must get that kernel.
local function find_drift(spec, target, generated)
    local request = text.with(spec, { name = "drawn", target = target, params = generated.params })
    local pinned = driver.generate(resolve(spec), request)
    if pinned.skip or choices.identity(pinned) ~= choices.identity(generated) then
        return "its own parameters give another kernel", pinned.skip or kernels.serialise(generated.params)
    end
end

-- Returns how many kernels could be drawn.
local function check_on_each_target(op, found)
    local checked = 0
    for _, target in ipairs(driver.targets()) do
        local cases = kernels.param_cases(found.variant)
        for round = 1, ROUNDS do
            local spec, generated = kernels.draw(op, found, target, round > 1 and cases[round] or {}, MOST_WORK)
            if spec then
                local fault, place = find_fault(host.format(generated.source))
                if not fault then
                    fault, place = find_drift(spec, target, generated)
                end
                assert(not fault, ("%s: %s\nfor %s in %s"):format(fault, place, target, kernels.serialise(spec)))
                checked = checked + 1
            elseif round == 1 then
                break
            end
        end
    end
    return checked
end

require("support.problems").seed(1)
kernels.each_variant(function(op, found)
    test(op .. " " .. found.name, function()
        for _ = 1, kernels.SEARCHES do
            if check_on_each_target(op, found) > 0 then
                return
            end
        end
        error "no drawn problem suits this variant"
    end)
end)
