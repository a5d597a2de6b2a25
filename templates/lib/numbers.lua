-- Integer arithmetic for choosing tiles and splits.
local numbers = {}

---@param a integer
---@param b integer
---@return integer divisor never negative; gcd(0, b) is b
function numbers.gcd(a, b)
    while b ~= 0 do
        a, b = b, a % b
    end
    return math.abs(a)
end

---@param a integer
---@param b integer
---@return integer
function numbers.lcm(a, b)
    return a // numbers.gcd(a, b) * b
end

---@param a integer
---@param b integer
---@return integer
function numbers.ceil_div(a, b)
    return -(-a // b)
end

---@param a integer
---@param multiple integer
---@return integer
function numbers.round_up(a, multiple)
    return numbers.ceil_div(a, multiple) * multiple
end

---The size that cuts `n` into the fewest parts of at most `most`, as evenly as it can.
---@param n integer
---@param most integer
---@return integer
function numbers.even_part(n, most)
    return numbers.ceil_div(n, numbers.ceil_div(n, most))
end

---@param value integer
---@param low integer
---@param high integer wins over `low`
---@return integer
function numbers.clamp(value, low, high)
    return math.min(math.max(value, low), high)
end

---The largest divisor of `n` that does not pass `limit`.
---@param n integer
---@param limit integer
---@return integer
function numbers.largest_divisor(n, limit)
    for divisor = math.min(n, limit), 2, -1 do
        if n % divisor == 0 then
            return divisor
        end
    end
    return 1
end

---@param n integer
---@return integer power the largest power of two that does not pass `n`, or 1
function numbers.power_below(n)
    local power = 1
    while power <= n // 2 do
        power = power * 2
    end
    return power
end

---@param n integer
---@return integer power the smallest power of two that reaches `n`
function numbers.power_above(n)
    return numbers.power_below(2 * n - 1)
end

---@param a integer coprime to `modulus`
---@param modulus integer
---@return integer inverse a * inverse % modulus == 1
function numbers.inverse(a, modulus)
    local x, next_x, rest, next_rest = 0, 1, modulus, a % modulus
    while next_rest ~= 0 do
        local quotient = rest // next_rest
        x, next_x, rest, next_rest = next_x, x - quotient * next_x, next_rest, rest - quotient * next_rest
    end
    return x % modulus
end

---The time of two things that overlap, but not wholly. Square roots are exact everywhere, unlike other powers.
---@param a number
---@param b number
---@return number
function numbers.overlapped(a, b)
    return math.sqrt(math.sqrt(a * a * a * a + b * b * b * b))
end

---The first of the candidates with the lowest cost.
---@generic T
---@param candidates T[]
---@param cost fun(candidate: T): number
---@return T
function numbers.cheapest(candidates, cost)
    local best, best_cost
    for _, candidate in ipairs(candidates) do
        local this_cost = cost(candidate)
        if not best_cost or this_cost < best_cost then
            best, best_cost = candidate, this_cost
        end
    end
    return best
end

return numbers
