-- One place in a tensor: where it is, and under which conditions it exists.
local gcd = require("lib.numbers").gcd
local text = require "lib.text"
local types = require "lib.types"

---For the caches: a line may be the first to go once it is read, or the next line will soon be read too.
---@alias Advice "once"|"ahead"

---@class View
---@field buffer string
---@field pointer string the C pointer that `offset` counts from
---@field alignment integer bytes that divide the pointer's address; 0 for a buffer's start
---@field varying? boolean the pointer differs between lanes
---@field stored DataType what the pointer points to
---@field type DataType what an access yields: `stored`, or a word of several
---@field space? "local" global by default
---@field held? string the values, where they are in registers already
---@field is_streamed? boolean what is written here need not stay in the caches
---@field advice? Advice for reading it
---@field rest? { view: View, from: Expr }|false where a run goes on, from one of its components but the first
---@field offset Expr
---@field guard Condition the place is in the buffer
---@field inside Condition the place holds data rather than padding
---@field surely_inside? Condition|false a simpler one, which implies `inside` where it holds for a whole run
local View = {}
View.__index = View

---@param tensor Tensor
---@param offset Expr
---@param guard Condition
---@param inside Condition
---@return View
function View.new(tensor, offset, guard, inside)
    return setmetatable({
        buffer = tensor.name,
        pointer = tensor.name,
        alignment = 0,
        stored = tensor.type,
        type = tensor.type,
        advice = tensor.advice,
        offset = offset,
        guard = guard,
        inside = inside,
    }, View)
end

---@param condition Condition
---@return View view that exists only where `condition` holds too
function View:only_if(condition)
    return text.with(self, { guard = self.guard & condition, inside = self.inside & condition })
end

---@param elements Expr
---@return View
function View:shifted(elements)
    assert(not self.held, "values that are in registers have no neighbours")
    return text.with(self, { offset = elements + self.offset })
end

---@return View view of the four bytes that start here
function View:as_word()
    return text.with(self, { type = types.word })
end

---@return integer elements that one access covers
function View:span()
    return self.type.size // self.stored.size
end

---@param offset Expr
---@return integer bytes that divide the address of `offset`; 0 for a buffer's start
function View:alignment_at(offset)
    return gcd(self.alignment, offset.multiple * self.stored.size)
end

---The same place, counted from a C pointer to `base`.
---@param pointer string
---@param base Expr
---@return View
function View:relative_to(pointer, base)
    return text.with(self, {
        pointer = pointer,
        offset = self.offset - base,
        alignment = self:alignment_at(base),
        varying = self.varying or base:is_varying(),
    })
end

---@param offset? Expr the view's own by default
---@return string
function View:address(offset)
    offset = offset or self.offset
    if offset.value == 0 then
        return self.pointer
    end
    return (("%s + %s"):format(self.pointer, offset):gsub("^(%S+) %+ %-", "%1 - "))
end

---The address, with what is constant in an unrolled loop added last, so that the loop's turns share the rest.
---@param kernel Kernel
---@param offset? Expr the view's own by default
---@return string
function View:address_in(kernel, offset)
    local rest, constant = kernel:split_constant(offset or self.offset)
    return self:address(rest) .. (constant.value == 0 and "" or (" + " .. tostring(constant)):gsub("^ %+ %-", " - "))
end

---@param offset Expr
---@param c_type string
---@param qualifier string "const " or ""
---@return string address as a pointer to `c_type`
function View:address_as(offset, c_type, qualifier)
    if c_type == self.stored.c then
        return self:address(offset)
    end
    return ("(%s%s %s *)%s"):format(qualifier, self.space or "global", c_type, text.operand(self:address(offset)))
end

---@param qualifier string "const " or ""
---@return string lvalue unguarded
function View:element(qualifier)
    if self.type.c == self.stored.c then
        return ("%s[%s]"):format(self.pointer, self.offset)
    end
    return "*" .. self:address_as(self.offset, self.type.c, qualifier)
end

return View
