-- Runs that no single access covers, because they are strided or cut short: small functions that take them one
-- component at a time. What all components share is computed by the caller, so like runs share a function.
local Condition = require "lib.index.condition"
local index = require "lib.index"
local text = require "lib.text"

local per_element = {}

local SIGNED_OF_SIZE = { "char", "short", [4] = "int", [8] = "long" }

---@class Extracted
---@field parameters string[]
---@field arguments string[]
---@field free table<string, Expr>
---@field condition Condition in terms of the parameters
---@field is_whole string? holds where all components pass

---@param pack Pack
---@param expr Expr
---@return Expr shared
---@return Expr own
local function split_shared(pack, expr)
    local shared = expr:split(pack.element):split(pack.lane)
    return shared, expr - shared
end

---@param extracted Extracted
---@param is_long boolean?
---@param name string
---@param argument string
local function add_parameter(extracted, is_long, name, argument)
    table.insert(extracted.parameters, (is_long and "long " or "int ") .. name)
    table.insert(extracted.arguments, argument)
end

---Rewrites each comparison so that its shared side becomes a parameter.
---@param pack Pack
---@param condition Condition
---@return Extracted
local function extract(pack, condition)
    local extracted = { parameters = {}, arguments = {}, free = {}, condition = Condition.TRUE }
    local used, whole = {}, {}
    for _, clause in ipairs(condition.clauses) do
        local shared, own = split_shared(pack, clause.left)
        local bound = clause.right - shared
        if not bound.value then
            local name = clause.operator == "<" and "count" or "skip"
            used[name] = (used[name] or 0) + 1
            name = used[name] > 1 and name .. used[name] or name
            local is_long = index.needs_long(bound.lo, bound.hi)
            add_parameter(extracted, is_long, name, tostring(bound))
            bound = index.variable(name, {
                lo = math.min(bound.lo, own.lo),
                hi = math.max(bound.hi, own.hi + 1),
                varying = bound:is_varying(),
                is_long = is_long,
            })
            local passes = name .. (clause.operator == "<" and " >= " .. own.hi + 1 or " <= " .. own.lo)
            whole[#whole + 1] = clause.operator ~= "==" and not bound:is_varying() and passes or nil
        end
        own:variables(extracted.free)
        extracted.condition = extracted.condition & Condition.compare(own, clause.operator, bound)
    end
    extracted.is_whole = #whole > 0 and #whole == #condition.clauses and table.concat(whole, " && ") or nil
    return extracted
end

---Defines the function and returns a call of it.
---@param pack Pack
---@param name string
---@param extracted Extracted
---@param env table
local function call(pack, name, extracted, env)
    extracted.free.element = nil
    local used = host.identifiers(env.each)
    for _, variable in ipairs(text.sorted_keys(extracted.free)) do
        if used[variable] then
            add_parameter(extracted, extracted.free[variable].is_long, variable, variable)
        end
    end
    env.parameters, env.width = table.concat(extracted.parameters, ", "), pack.width
    env.is_whole = env.whole and extracted.is_whole or false
    -- Where two ways meet, compilers take a narrow vector apart, so it leaves the function as words.
    local data_type, T = env.type, pack:c_type(env.type)
    local words = env.returns and env.is_whole and pack:word_type(data_type) or T
    env.result = env.returns and words or "void"
    function env.give(value)
        return ("return %s;"):format(pack:rewrap(value, words, data_type, true))
    end
    name = pack.kernel.program:helper(name, "lib/pack/per_element.cl", env)
    return pack:rewrap(("%s(%s)"):format(name, table.concat(extracted.arguments, ", ")), words, data_type, false)
end

---@param pack Pack
---@param view View
---@param qualifier string
---@return Extracted
---@return View each one component, seen from inside the function
---@return View all the same with no guard
local function extract_view(pack, view, qualifier)
    local by_element, for_all = pack:split_condition(view.guard)
    local extracted = extract(pack, by_element)
    local shared, own = split_shared(pack, view.offset)
    own:variables(extracted.free)
    table.insert(extracted.parameters, 1, ("%sglobal %s *p"):format(qualifier, view.stored.c))
    table.insert(extracted.arguments, 1, view:address(shared))
    local all = text.with(view:relative_to("p", shared), { guard = Condition.TRUE, inside = Condition.TRUE })
    all.varying = all.varying or for_all:is_varying()
    return extracted, all:only_if(extracted.condition), all
end

---@param pack Pack
---@param view View
---@return string expression
function per_element.gather(pack, view)
    local extracted, each, all = extract_view(pack, view, "const ")
    return call(pack, "read_" .. view.buffer, extracted, {
        type = view.type,
        returns = true,
        takes_value = false,
        whole = pack:read_whole(all),
        each = ("values[element] = %s;"):format(pack:single():read(each)),
    })
end

---@param pack Pack
---@param view View
---@param value string
---@param store? fun(pack: Pack, view: View, value: string): string in place of a plain write
---@return string statement
function per_element.scatter(pack, view, value, store)
    local extracted, each, all = extract_view(pack, view, "")
    table.insert(extracted.parameters, 2, pack:c_type(view.type) .. " value")
    table.insert(extracted.arguments, 2, value)
    local whole = not store and pack:write_whole(all, "value")
    return call(pack, (store and "add_to_" or "write_") .. view.buffer, extracted, {
        type = view.type,
        returns = false,
        takes_value = true,
        whole = whole and ("{\n%s\nreturn;\n}"):format(whole),
        each = (store or pack.write)(pack:single(), each, "values[element]", view.type),
    }) .. ";"
end

---One vector comparison, which compilers for CPUs do not make of a loop.
---@param pack Pack
---@param view View
---@param value string
---@param count Expr
---@return string expression `value` with zeros from that component on
local function keep_first(pack, view, value, count)
    local name = pack.kernel.program:helper("zero_padding_of_" .. view.buffer, "lib/pack/keep_first.cl", {
        T = pack:c_type(view.type),
        width = pack.width,
        place = SIGNED_OF_SIZE[view.type.size],
        places = text.join(text.times(pack.width, tostring), ", "),
        is_long = index.needs_long(count.lo, count.hi),
    })
    return ("%s(%s, %s)"):format(name, value, count)
end

---@param pack Pack
---@param view View
---@param keep Condition
---@param value string
---@return string expression `value` with zeros where `keep` fails
function per_element.mask(pack, view, keep, value)
    local clause = keep.clauses[1]
    if pack.kernel.program.target.is_serial and #keep.clauses == 1 and clause.operator == "<" then
        local shared, _, step = clause.left:split(pack.element)
        if step and step.value == 1 then
            return keep_first(pack, view, value, clause.right - shared)
        end
    end
    local extracted = extract(pack, keep)
    table.insert(extracted.parameters, 1, pack:c_type(view.type) .. " value")
    table.insert(extracted.arguments, 1, value)
    if view.surely_inside then
        local for_all = Condition.TRUE
        for _, bound in ipairs(view.surely_inside.clauses) do
            local shared, own = split_shared(pack, bound.left)
            local extreme = shared + (bound.operator == "<" and own.hi or own.lo)
            for_all = for_all & Condition.compare(extreme, bound.operator, bound.right)
        end
        table.insert(extracted.parameters, "bool is_inside")
        table.insert(extracted.arguments, for_all.always and "true" or for_all.never and "false" or tostring(for_all))
        extracted.is_whole = "is_inside"
    end
    return call(pack, "zero_padding_of_" .. view.buffer, extracted, {
        type = view.type,
        returns = true,
        takes_value = true,
        whole = "value",
        each = ("values[element] = %s;"):format(extracted.condition:choose("values[element]", "0")),
    })
end

return per_element
