-- Two preparations as one launch, whose first work-groups do one and the rest the other. On a GPU a launch costs as
-- much as copying several megabytes.
local text = require "lib.text"

local joining = {}

---@param program Program
---@param first Launch
---@param second Launch
---@return boolean
function joining.can_join(program, first, second)
    local are_alike = first.is_preparation and second.is_preparation and first.group_size == second.group_size
    local is_first = #program.launches == 1
    return are_alike and is_first and 2 * program.needs.local_bytes <= program.settings.local_bytes or false
end

---@param launch Launch
---@param arrays string[] gains its arrays in local memory, which OpenCL wants outside any block
---@return string block
local function as_block(launch, arrays)
    local body = launch.body:gsub("\n%s*(local [^\n=]*;)", function(declaration)
        table.insert(arrays, declaration)
        return ""
    end)
    return (body:gsub("^{", "{\n// " .. launch.summary))
end

---@param program Program
---@param first Launch
---@param second Launch
---@return Launch
function joining.join(program, first, second)
    local arrays, groups = {}, program:size("FIRST_PACKING_GROUPS", first.groups)
    local blocks = { as_block(first, arrays), as_block(second, arrays) }
    blocks[2] = blocks[2]
        :gsub("get_group_id%(0%)", ("(%%0 - %s)"):format(groups))
        :gsub("get_global_id%(0%)", ("(%%0 - %s * %d)"):format(groups, first.group_size))
    local choice = ("if (get_group_id(0) < %s) %s else %s"):format(groups, blocks[1], blocks[2])
    program:need_local_bytes(2 * program.needs.local_bytes) -- at most, since preparations come first
    return text.with(first, {
        name = program.name .. "_pack",
        summary = "Copies two tensors into the layouts that the next launch needs.",
        body = text.join { "{", arrays, choice, "}" },
        writes = text.with(first.writes, second.writes),
        groups = first.groups + second.groups,
        is_preparation = false,
    })
end

return joining
