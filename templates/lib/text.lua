-- Small tools for building source text and lists.
local text = {}

---@alias Lines string|false|nil|Lines[]

---@param lines Lines
---@param into string[]
local function flatten(lines, into)
    if type(lines) == "table" then
        local last = 0
        for position in next, lines do -- ipairs would stop at a nil, such as `field and line` gives
            last = math.type(position) and position > last and position or last
        end
        for position = 1, last do
            flatten(lines[position], into)
        end
    elseif lines and lines ~= "" then
        into[#into + 1] = lines
    end
    return into
end

---Joins nested lists of lines, leaving out `false`, `nil` and empty ones.
---@param lines Lines
---@param separator? string a newline by default
---@return string
function text.join(lines, separator)
    return table.concat(flatten(lines, {}), separator or "\n")
end

---@generic T, U
---@param list T[]
---@param make fun(item: T, position: integer): U
---@return U[]
function text.map(list, make)
    local made = {}
    for position, item in ipairs(list) do
        made[position] = make(item, position)
    end
    return made
end

---`make(0)` to `make(count - 1)`.
---@generic T
---@param count integer
---@param make fun(i: integer): T
---@return T[]
function text.times(count, make)
    local made = {}
    for i = 0, count - 1 do
        made[i + 1] = make(i)
    end
    return made
end

---@generic T
---@param count integer
---@param item T
---@return T[]
function text.filled(count, item)
    return text.times(count, function()
        return item
    end)
end

---@generic T
---@param ... T[]
---@return T[]
function text.concat(...)
    local all = {}
    for _, list in ipairs { ... } do
        table.move(list, 1, #list, #all + 1, all)
    end
    return all
end

---@param map table<string, any>
---@return string[]
function text.sorted_keys(map)
    local keys = {}
    for key in pairs(map) do
        keys[#keys + 1] = key
    end
    table.sort(keys)
    return keys
end

---A copy of `base` with the fields of `changes`.
---@generic T: table
---@param base T
---@param changes table
---@return T
function text.with(base, changes)
    local copy = {}
    for _, source in ipairs { base, changes } do
        for key, value in pairs(source) do
            copy[key] = value
        end
    end
    return setmetatable(copy, getmetatable(base))
end

---An expression that is safe beside any binary operator, and after a cast.
---@param expression string
---@return string
function text.operand(expression)
    local outside_brackets = expression:gsub("%b()", ""):gsub("%b[]", "")
    return outside_brackets:find(" ", 1, true) and "(" .. expression .. ")" or expression
end

---The shortest C literal that reads back as this f32 value.
---@param value number
---@return string
function text.float(value)
    if value ~= value then
        return "NAN"
    elseif math.abs(value) == math.huge then
        return value < 0 and "-INFINITY" or "INFINITY"
    elseif value % 1 == 0 and math.abs(value) < 1e9 then
        return ("%.1ff"):format(value)
    end
    local digits = 0
    local literal
    repeat
        digits = digits + 1
        literal = ("%." .. digits .. "g"):format(value)
    until string.pack("f", literal) == string.pack("f", value)
    return literal .. (literal:find("[.e]") and "f" or ".0f")
end

return text
