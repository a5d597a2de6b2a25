-- A run of elements that move between memory and registers together: across the lanes of a sub-group, the
-- components of a vector, or both. A view written with `pack.index` in its coordinates names them all, and the pack
-- picks the widest access that the view's offset and guard prove legal.
local Condition = require "lib.index.condition"
local index = require "lib.index"
local per_element = require "lib.pack.per_element"
local text = require "lib.text"
local types = require "lib.types"

---@class Pack
---@field kernel Kernel
---@field lanes integer
---@field width integer components in each lane
---@field length integer elements in all
---@field lane Expr
---@field element Expr which component
---@field index Expr position in the run
local Pack = {}
Pack.__index = Pack

-- cl_intel_subgroups: block reads need 4-byte alignment and block writes 16.
local BLOCK_READ_ALIGNMENT, BLOCK_WRITE_ALIGNMENT = 4, 16
local LONGEST_INLINE_OFFSET = 40 -- characters

---@param kernel Kernel
---@param width integer
---@return Pack
function Pack.new(kernel, width)
    local element = index.variable("element", { lo = 0, hi = width - 1 })
    kernel.widest = math.max(kernel.widest, width)
    return setmetatable({
        kernel = kernel,
        lanes = kernel.lanes,
        width = width,
        length = kernel.lanes * width,
        lane = kernel.lane,
        element = element,
        index = element * kernel.lanes + kernel.lane,
    }, Pack)
end

---@return Pack pack of one component in each lane
function Pack:single()
    return Pack.new(self.kernel, 1)
end

---@param data_type DataType
---@return string
function Pack:c_type(data_type)
    return types.vector(data_type.c, self.width)
end

---@param scalar string
---@param data_type DataType
---@return string value with `scalar` in every component
function Pack:splat(scalar, data_type)
    return self.width == 1 and scalar or ("(%s)%s"):format(self:c_type(data_type), text.operand(scalar))
end

---@param value string
---@param from DataType
---@param to DataType
---@return string
function Pack:convert(value, from, to)
    return types.convert(self.kernel.program, value, from, to, self.width)
end

---The same bits as another type of that size.
---@param value string
---@param from DataType
---@param to_c string a scalar C type
---@return string
function Pack:reinterpret(value, from, to_c)
    if from.c == to_c then
        return value
    elseif self.width == 1 and from.size < 4 and value:find "?" then -- C widens a choice between narrow scalars to int
        value = ("(%s)(%s)"):format(from.c, value)
    end
    return ("as_%s(%s)"):format(types.vector(to_c, self.width), value)
end

---A statement that adds a product to a sum. Floats round once; nothing else in a kernel is ever fused.
---@param sum string
---@param a string a scalar, or a value of the pack
---@param b string
---@param data_type DataType
---@param a_is_scalar? boolean
---@return string
function Pack:accumulate(sum, a, b, data_type, a_is_scalar)
    local program = self.kernel.program
    if not data_type.is_float then
        return ("%s += %s * %s;"):format(sum, a, b)
    elseif program.target.multiply_add then
        return ("%s = %s(%s, %s, %s);"):format(
            sum,
            program.target.multiply_add(program, self:c_type(data_type)),
            a,
            b,
            sum
        )
    end
    return ("%s = fma(%s, %s, %s);"):format(sum, a_is_scalar and self:splat(a, data_type) or a, b, sum)
end

---@param condition Condition
---@return Condition by_element
---@return Condition for_all
function Pack:split_condition(condition)
    local by_element, for_all = index.TRUE, condition.never and condition or index.TRUE
    for _, clause in ipairs(condition.clauses) do
        local shared, own = clause.left:split(self.element)
        -- A bound that can only fall between runs is the same for all of a run.
        local spacing = (clause.right - shared).multiple
        if own.value == 0 or clause.operator ~= "==" and own.lo >= 0 and own.hi < spacing then
            for_all = for_all & Condition.compare(shared, clause.operator, clause.right)
        else
            by_element = by_element & Condition.compare(clause.left, clause.operator, clause.right)
        end
    end
    return by_element, for_all
end

---The offset of the run's first element, if the run is consecutive in memory and the same for every lane.
---@param view View
---@return Expr?
function Pack:start_of(view)
    local without_lane, _, lane_stride = view.offset:split(self.lane)
    local start, _, element_stride = without_lane:split(self.element)
    local span = view:span()
    local consecutive = (self.lanes == 1 or (lane_stride and lane_stride.value == span))
        and (self.width == 1 or (element_stride and element_stride.value == span * self.lanes))
    return consecutive and not start:is_varying() and start or nil
end

---Where a block access starts, if every lane takes part in it and its address is aligned.
---@param view View
---@param alignment integer
---@return Expr?
function Pack:block_start(view, alignment)
    local start = self:start_of(view)
    local all_lanes = not (view.varying or view.guard:is_varying() or self.kernel:is_divergent())
    local fits = view.type.size <= 4 and self.width <= 8
    return start and all_lanes and fits and view:alignment_at(start) % alignment == 0 and start or nil
end

---The pointer type for one access to the whole vector, if there is one.
---@param view View
---@param start Expr
---@return string?
function Pack:access_type(view, start)
    local program, bytes = self.kernel.program, self.width * view.type.size
    if view:alignment_at(start) % bytes ~= 0 then
        return program.target.unaligned and program.target.unaligned(program, self:c_type(view.type), view.type.size)
    end
    return self:packed_type(view.type)
end

---@param data_type DataType
---@return string? type of the words that stand for a run of narrow elements in memory, where those are faster
function Pack:word_type(data_type)
    local bytes = self.width * data_type.size
    local travels_as_words = self.kernel.program.target.prefers_aligned and bytes >= 4 and data_type.size < 4
    return travels_as_words and types.vector("uint", bytes // 4) or nil
end

---@param value string
---@param words_type string
---@param data_type DataType
---@param to_words boolean
---@return string value as words, or as elements again
function Pack:rewrap(value, words_type, data_type, to_words)
    local c_type = self:c_type(data_type)
    if data_type.size >= 4 or not words_type:find "^uint" then
        return value
    end
    local unwrapped = to_words and (value:match("^" .. c_type .. "_from_words(%b())$"))
    if unwrapped then
        return text.operand(unwrapped:sub(2, -2))
    elseif words_type == "uint" then
        return ("as_%s(%s)"):format(to_words and words_type or c_type, value)
    end
    local env = { words = words_type, scalar = data_type.c, width = self.width, per_word = 4 // data_type.size }
    local program = self.kernel.program
    env.to_words = to_words
    env.keep = to_words and program.target.keep_word and program.target.keep_word(program) or false
    local name = c_type .. (to_words and "_to_words" or "_from_words")
    return ("%s(%s)"):format(program:helper(name, "lib/pack/words.cl", env), value)
end

---@param words string
---@param data_type DataType
---@return string run of elements that the words hold
function Pack:from_words(words, data_type)
    if data_type.size >= 4 then
        return ("as_%s(%s)"):format(self:c_type(data_type), words)
    end
    return self:rewrap(words, types.vector("uint", self.width * data_type.size // 4), data_type, false)
end

---One access that reads the whole run, guard aside, if there is one.
---@param view View
---@return string?
function Pack:read_whole(view)
    if self.lanes > 1 then
        local start = self:block_start(view, BLOCK_READ_ALIGNMENT)
        if start then
            return self.kernel.program.target.block_read(self, view, start)
        end
    end
    if self.width == 1 then
        return view:element "const "
    end
    local start = self.lanes == 1 and self:start_of(view)
    if not start then
        return nil
    end
    local access = self:access_type(view, start)
    if access then
        return self:rewrap("*" .. view:address_as(start, access, "const "), access, view.type, false)
    end
    return ("vload%d(0, %s)"):format(self.width, view:address_as(start, view.type.c, "const "))
end

---One statement that writes the whole run, guard aside, if there is one.
---@param view View
---@param value string
---@return string?
function Pack:write_whole(view, value)
    if self.lanes > 1 then
        local start = self:block_start(view, BLOCK_WRITE_ALIGNMENT)
        if start then
            return self.kernel.program.target.block_write(self, view, start, value)
        end
    end
    if self.width == 1 then
        return ("%s = %s;"):format(view:element "", value)
    end
    local start = self.lanes == 1 and self:start_of(view)
    if not start then
        return nil
    end
    local access = self:access_type(view, start)
    if access and view.is_streamed and access == self:c_type(view.type) then
        return self.kernel.program.target.stream(view:address_as(start, access, ""), value)
    elseif access then
        value = self:rewrap(value, access, view.type, true)
        return ("*%s = %s;"):format(view:address_as(start, access, ""), value)
    end
    return ("vstore%d(%s, 0, %s);"):format(self.width, value, view:address(start))
end

---Names the address that a view's run starts from, so that it and its neighbours can be written briefly.
---@param name string
---@param view View
---@param qualifier? string "const " by default
---@return string declaration
---@return fun(nearby: View): View
function Pack:pointer(name, view, qualifier)
    local start = view.offset:split(self.element):split(self.lane)
    local declaration = ("%s%s %s *%s = %s;"):format(
        qualifier or "const ",
        view.space or "global",
        view.stored.c,
        name,
        view:address(start)
    )
    return declaration, function(nearby)
        return nearby:relative_to(name, start)
    end
end

---Takes a long address out of the vector access that would bury it.
---@param name string
---@param view View
---@param qualifier? string
---@return string|false declaration
---@return View
function Pack:shorten(name, view, qualifier)
    if
        self.length == 1
        or view.held
        or view.rest
        or view.pointer ~= view.buffer
        or #tostring(view.offset) <= LONGEST_INLINE_OFFSET
    then
        return false, view
    end
    local declaration, nearby = self:pointer(name, view, qualifier)
    return declaration, nearby(view)
end

---An expression for an aligned run as words.
---@param view View
---@param otherwise? string where the view does not exist; zeros by default
---@return string
function Pack:read_words(view, otherwise)
    local program, start, bytes = self.kernel.program, assert(self:start_of(view)), self.width * view.type.size
    local by_element, for_all = self:split_condition(view.guard)
    assert(by_element.always and view:alignment_at(start) % bytes == 0, "the run is not whole and aligned")
    local words, address = types.vector("uint", bytes // 4), view:address_in(self.kernel, start)
    otherwise = otherwise or ("(%s)0"):format(words)
    if view.advice and program.target.read_advised and bytes <= 16 and not for_all.never then
        local read = program.target.read_advised(program, view.advice, bytes // 4)
        return ("%s(%s, %s, %s)"):format(read, address, for_all.always and "true" or for_all, otherwise)
    end
    local read = ("*(const %s %s *)%s"):format(view.space or "global", words, text.operand(address))
    return for_all:choose(read, otherwise)
end

---An expression for the run's values, which are zero where the view does not exist.
---@param view View
---@param as? DataType
---@return string
function Pack:read(view, as)
    as = as or view.type
    if view.held then
        return self:convert(view.held, view.type, as)
    elseif view.rest then
        local from = view.rest.from
        local env = { T = self:c_type(as), width = self.width, is_long = index.needs_long(from.lo, from.hi) }
        local join = self.kernel.program:helper("join_" .. env.T, "lib/pack/join.cl", env)
        local first, rest = self:read(text.with(view, { rest = false }), as), self:read(view.rest.view, as)
        return ("%s(%s, %s, %s)"):format(join, first, rest, from)
    elseif view.guard.never then
        return self:splat("0", as)
    end
    local by_element, for_all = self:split_condition(view.guard)
    if self.width > 1 and by_element.always and select(2, view.offset:split(self.element)).value == 0 then
        return self:splat(self:single():read(view, as), as)
    end
    local start = by_element.always and self.lanes == 1 and self.width > 1 and self:start_of(view)
    local bytes, access = self.width * view.type.size, start and self:access_type(view, start)
    local is_advised = view.advice and self.kernel.program.target.read_advised and bytes >= 4 and bytes <= 16
    if access and (is_advised or view.type.size < 4 and access:find "^uint") then -- a choice takes narrow vectors apart
        return self:convert(self:from_words(self:read_words(view), view.type), view.type, as)
    end
    local stored = by_element.always and self:read_whole(view) or per_element.gather(self, view)
    return self:convert(for_all:choose(stored, self:splat("0", view.type)), view.type, as)
end

---@param data_type DataType
---@return string type that holds a run in the fewest registers: words, where the elements are narrow
function Pack:packed_type(data_type)
    return self:word_type(data_type) or self:c_type(data_type)
end

---Like `read` of an aligned run, as its `packed_type`.
---@param view View
---@return string
function Pack:read_packed(view)
    local words = self:word_type(view.type)
    if not words then
        return self:read(view)
    end
    local by_element, for_all = self:split_condition(view.guard)
    if by_element.always then
        return self:read_words(view)
    end
    return for_all:choose(self:rewrap(per_element.gather(self, view), words, view.type, true), ("(%s)0"):format(words))
end

---@param packed string from `read_packed`
---@param data_type DataType
---@return string values
function Pack:unpacked(packed, data_type)
    return self:word_type(data_type) and self:from_words(packed, data_type) or packed
end

---Declares a variable that holds the run's values.
---@param name string
---@param view View
---@param as? DataType
---@return string
function Pack:load(name, view, as)
    local pointer, shortened = self:shorten(name .. "_at", view)
    return text.join {
        pointer,
        ("const %s %s = %s;"):format(self:c_type(as or view.type), name, self:read(shortened, as)),
    }
end

---Statements that store the run where the view exists, with zeros in its padding.
---@param view View
---@param value string
---@param from DataType
---@return string
function Pack:write(view, value, from)
    self.kernel.writes[view.buffer] = true
    local pointer
    pointer, view = self:shorten(view.buffer .. "_at", view, "")
    local padding_by_element, padding_for_all = self:split_condition(view.inside:given(view.guard))
    -- Padding is cleared while the elements are apart, before narrow ones are packed into words.
    local masked = self:word_type(view.type) and from.size >= 4 and from or view.type
    value = self:convert(value, from, masked)
    if not padding_by_element.always then
        value = per_element.mask(self, text.with(view, { type = masked }), padding_by_element, value)
    end
    value = self:convert(padding_for_all:choose(value, self:splat("0", masked)), masked, view.type)
    if view.held then
        return ("%s = %s;"):format(view.held, value)
    end
    local by_element, for_all = self:split_condition(view.guard)
    local store = by_element.always and self:write_whole(view, value) or per_element.scatter(self, view, value)
    return for_all:guard(text.join { pointer, store })
end

---A statement that adds the run to f32 data atomically.
---@param view View
---@param value string
---@return string
function Pack:add_atomically(view, value)
    self.kernel.writes[view.buffer] = true
    view = view:only_if(view.inside)
    local program = self.kernel.program
    local _, for_all = self:split_condition(view.guard)
    if self.width > 1 then
        return for_all:guard(per_element.scatter(self, view, value, Pack.add_atomically))
    end
    local add = program.target.atomic_add and program.target.atomic_add(program)
        or program:helper("atomic_add_f32", "lib/pack/atomic_add.cl", {})
    return for_all:guard(("%s(%s, %s);"):format(add, view:address(), value))
end

return Pack
