-- The index algebra's front: variables, sizes and comparisons. Expressions take + - * // and %.
-- As in C, the last two are meaningful only where the dividend is not negative. See also index/types.lua.
local Condition = require "lib.index.condition"

local of, named = host.index.of, host.index.named

local index = {
    of = of,
    is_expr = host.index.is_expr,
    min = host.index.min,
    exact_quotient = host.index.exact_quotient,
    reassemble = host.index.reassemble,
    TRUE = Condition.TRUE,
}

---@param lo integer
---@param hi integer
---@return boolean
function index.needs_long(lo, hi)
    return lo < -0x7fffffff or hi > 0x7fffffff
end

---@class Range
---@field lo integer
---@field hi integer
---@field multiple? integer
---@field varying? boolean
---@field is_long? boolean
---@field digit? Digit

---@param name string
---@param range Range
---@return Expr
function index.variable(name, range)
    local multiple = math.max(range.multiple or 1, 1)
    local lo, hi = -(-range.lo // multiple) * multiple, range.hi // multiple * multiple
    if lo >= hi then
        return of(lo)
    end
    return named(name, lo, hi, multiple, range.varying, range.is_long, range.digit)
end

---The same variable where more is known of it, for use under the condition that says so. Other expressions stay.
---@param expr Expr
---@param known { lo?: integer, hi?: integer }
---@return Expr
function index.narrowed(expr, known)
    if not expr.name or expr.value then
        return expr
    end
    return index.variable(expr.name, {
        lo = math.max(expr.lo, known.lo or expr.lo),
        hi = math.min(expr.hi, known.hi or expr.hi),
        multiple = expr.multiple,
        varying = expr.varying,
        is_long = expr.is_long,
        digit = expr.digit,
    })
end

---A constant that prints as its name.
---@param name string
---@param value integer
---@return Expr
function index.size(name, value)
    return named(name, value, value)
end

---@param expr Index
---@param divisor Index
---@return Expr
function index.ceil_div(expr, divisor)
    expr, divisor = of(expr), of(divisor)
    if expr.value and expr.value <= divisor.lo then
        return of(math.min(expr.value, 1))
    end
    return (expr.multiple % divisor.lo == 0 and expr or expr + divisor - 1) // divisor
end

---@param expr Expr
---@param multiple integer
---@return Expr
function index.round_up(expr, multiple)
    return expr.multiple % multiple == 0 and expr or index.ceil_div(expr, multiple) * multiple
end

---@param factors Index[]
---@return Expr
function index.product(factors)
    local product = of(1)
    for _, factor in ipairs(factors) do
        product = product * factor
    end
    return product
end

---@param digits DigitSpec[]
---@return Expr product of their sizes
function index.volume(digits)
    local volume = of(1)
    for _, digit in ipairs(digits) do
        volume = volume * digit[2]
    end
    return volume
end

---@param left Index
---@param right Index
---@return Condition
function index.less(left, right)
    left = of(left)
    local digit = left.digit
    -- A test of the flat index spares the division that gives its leading digit.
    if digit and digit.size and digit.size.value == of(right).value and left.hi >= digit.size.value then
        return Condition.compare(digit.flat, "<", digit.size * digit.place)
    end
    return Condition.compare(left, "<", right)
end

---@param left Index
---@param right Index
---@return Condition
function index.at_least(left, right)
    return Condition.compare(left, ">=", right)
end

---@param left Index
---@param right Index
---@return Condition
function index.equal(left, right)
    return Condition.compare(left, "==", right)
end

---@param expr Index
---@param size Index
---@return Condition
function index.within(expr, size)
    expr = of(expr)
    if expr.lo >= 0 and expr.hi < of(size).lo then -- most coordinates are, and this is the quickest way to see it
        return index.TRUE
    end
    return index.at_least(expr, 0) & index.less(expr, size)
end

return index
