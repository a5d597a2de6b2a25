-- A sum that many work-items share. Each split stores its part, and later launches add the parts in a fixed order,
-- so that every run gives the same bits. With `reduction = "atomic"` the splits add to the result instead.
local Kernel = require "lib.kernel"
local Pack = require "lib.pack"
local Tensor = require "lib.tensor"
local elementwise = require "lib.elementwise"
local index = require "lib.index"
local numbers = require "lib.numbers"
local types = require "lib.types"

---@class Reduction
---@field program Program
---@field output Tensor
---@field sums Tensor where the splits put their parts
---@field splits Expr
---@field is_atomic boolean
local Reduction = {}
Reduction.__index = Reduction

Reduction.PARAMS = { reduction = { "split", "atomic", by_spec_only = true } }

-- From this many parts on, a small output has too few work-items to hide the wait for each, so teams share them.
local TEAM_FROM = 48

---Call this before launching the kernel that stores the parts.
---@param program Program
---@param output Tensor
---@param splits Expr
---@param tag string a layout that the kernel writes whole and fast
---@param writes_output_whole boolean whether it could write the output instead, padding included
---@return Reduction
function Reduction.new(program, output, splits, tag, writes_output_whole)
    local is_atomic = program:param("reduction", "split") == "atomic"
    local arithmetic = program:float_type()
    program:constrain(not is_atomic or arithmetic == types.f32, "atomic reduction needs f32 arithmetic")
    local sums = output
    if (is_atomic and output.type ~= arithmetic) or not (is_atomic or (splits.value == 1 and writes_output_whole)) then
        local copies = is_atomic and 1 or splits.value
        sums = program:scratch_tensor(output.name .. "_parts", arithmetic, output, tag, copies)
    end
    if is_atomic then
        program.deterministic = false
        elementwise.launch(program, {
            suffix = "zero_" .. output.name,
            summary = ("Clears %s for the atomic sums."):format(sums.name),
            output = sums,
            operands = {},
            compute = function(site)
                return {}, site.pack:splat("0", arithmetic), arithmetic
            end,
        })
    end
    local reduction = { program = program, output = output, sums = sums, splits = splits, is_atomic = is_atomic }
    return setmetatable(reduction, Reduction)
end

---A statement that hands in one split's part.
---@param pack Pack
---@param view View into `self.sums`
---@param split Expr
---@param value string
---@return string
function Reduction:store(pack, view, split, value)
    if self.is_atomic then
        return pack:add_atomically(view, value)
    end
    return pack:write(view:shifted(split * self.sums.count), value, self.program:float_type())
end

---Adds up the parts with a team of work-items for each element.
---@param into Tensor laid out like the parts
function Reduction:sum_in_teams(into)
    local program, sums = self.program, self.sums
    local summary = ("Adds up the parts of %s in teams, always in the same order."):format(self.output.name)
    local kernel = Kernel.new(program, { suffix = "sum_" .. self.output.name, summary = summary })
    -- As many in a team as it takes to occupy the device, while each still reads whole 32-byte sectors.
    local pack = Pack.new(kernel, numbers.gcd(sums.count.value, 4))
    local wanted = numbers.power_below(2 * program.settings.parallel_items * pack.width // sums.count.value)
    local team = math.min(wanted, numbers.power_below(self.splits.value), kernel.group_size // 8)
    local flat = { dims = { sums.count }, labels = { "offset" } }
    program:need_local_bytes(kernel.group_size * pack.width * sums.type.size)
    kernel:launch(kernel:render("lib/reduction.cl", {
        pack = pack,
        team = team,
        columns = kernel.group_size // team,
        splits = self.splits,
        parts = Tensor.dense(sums.name, sums.type, flat, "a"),
        into = Tensor.dense(into.name, into.type, flat, "a"),
    }))
end

---Call this after launching the kernel that stores the parts.
function Reduction:finish()
    local program, output, sums = self.program, self.output, self.sums
    local parts = self.is_atomic and index.of(1) or self.splits
    local is_small = sums.count.value < program.settings.parallel_items
    if is_small and parts.value >= TEAM_FROM then
        local is_direct = sums:is_laid_out_like(output) and sums.count.value == output.count.value
        sums = is_direct and output or program:scratch_tensor(output.name .. "_sums", sums.type, sums, sums.tag)
        self:sum_in_teams(sums)
        parts = index.of(1)
    end
    if sums == output then
        return
    elseif parts.value == 1 then
        local summary = ("Gives %s its own layout and type."):format(output.name)
        return elementwise.copy(program, sums, output, "finish_" .. output.name, summary)
    end
    elementwise.launch(program, {
        suffix = "sum_" .. output.name,
        summary = ("Adds up the parts of %s, always in order."):format(output.name),
        output = output,
        operands = { sums },
        shifts_views = true,
        width = is_small and program.target.prefers_aligned and 1 or nil,
        compute = function(site)
            local kernel, pack = site.kernel, site.pack
            return {
                ("%s sum = 0;"):format(pack:c_type(sums.type)),
                kernel:loop("split", 0, parts, { unroll = parts.value > 8 and 8 or nil }),
                pack:load("part", site.at(sums):shifted(kernel.names.split * sums.count)),
                "sum += part;",
                kernel:close(),
            },
                "sum",
                sums.type
        end,
    })
end

return Reduction
