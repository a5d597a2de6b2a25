-- Turns a finished program into its source file and the facts for its manifest.
local bad_input = require("front.errors").bad_input
local index = require "lib.index"
local text = require "lib.text"
local types = require "lib.types"

local source = {}

---@param program Program
---@return table[] buffers as the manifest lists them
local function list_buffers(program)
    local buffers = text.map(program.problem.tensors, function(declared)
        local tensor = assert(program.tensors[declared.name], "the variant did not bind " .. declared.name)
        local layout = declared.strides and { offset = declared.offset or 0 } or { tag = declared.tag or tensor.tag }
        layout.bytes = tensor.count.value * tensor.type.size
        return text.with(declared, layout)
    end)
    for _, scratch in ipairs(program.scratch) do
        table.insert(buffers, { name = scratch.name, role = "scratch", bytes = scratch.bytes })
    end
    return buffers
end

---Gives each launch the buffers that its body names, and returns every name in the bodies.
---@param program Program
---@return table<string, boolean>
local function bind_arguments(program)
    local used = {}
    for _, launch in ipairs(program.launches) do
        local names = host.identifiers(launch.body)
        launch.args, launch.parameters = {}, {}
        for _, buffer in ipairs(text.concat(program.problem.tensors, program.scratch)) do
            if names[buffer.name] then
                local c_type = (types.named(buffer.type) or buffer.type).c
                local qualifier = launch.writes[buffer.name] and "" or "const "
                table.insert(launch.args, buffer.name)
                table.insert(launch.parameters, ("%sglobal %s *restrict %s"):format(qualifier, c_type, buffer.name))
            end
        end
        used = text.with(used, names)
    end
    return used
end

---@param program Program
---@param used table<string, boolean> gains the names that the helpers use
---@return string[]
local function used_helpers(program, used)
    local helpers = {}
    for i = #program.helpers, 1, -1 do -- a helper is always defined after those it calls
        local helper = program.helpers[i]
        if used[helper.name] then
            table.insert(helpers, 1, helper.text)
            for name in pairs(host.identifiers(helper.text)) do
                used[name] = true
            end
        end
    end
    return helpers
end

---@param program Program
---@param used table<string, boolean>
---@return string[] enum_lines
---@return string[] long_constants
local function used_sizes(program, used)
    local enum_lines, long_constants = {}, {}
    for _, row in ipairs(program.size_rows) do
        local line = text.join(
            text.map(row, function(size)
                local definition = used[tostring(size)] and size.value ~= 0 and ("%s = %d"):format(size, size.value)
                if definition and index.needs_long(0, math.abs(size.value)) then
                    table.insert(long_constants, ("constant long %s;"):format(definition))
                    return false
                end
                return definition and definition .. "," or false
            end),
            " "
        )
        enum_lines[#enum_lines + 1] = line ~= "" and line or nil
    end
    return enum_lines, long_constants
end

---Pads the cells of each column to one width.
---@param rows string[][]
---@return string[]
local function align(rows)
    local widths = {}
    for _, row in ipairs(rows) do
        for column, cell in ipairs(row) do
            widths[column] = math.max(widths[column] or 0, #cell)
        end
    end
    return text.map(rows, function(row)
        return table.concat(
            text.map(row, function(cell, column)
                return column == #row and cell or cell .. (" "):rep(widths[column] - #cell)
            end),
            "  "
        )
    end)
end

---@param buffer table
---@return string[]
local function describe_buffer(buffer)
    if buffer.role == "scratch" then
        return { buffer.name, "scratch", "", buffer.bytes .. " bytes" }
    end
    local layout = buffer.tag or ("strides %s from %d"):format(table.concat(buffer.strides, "x"), buffer.offset)
    return { buffer.name, buffer.role, buffer.type, table.concat(buffer.dims, "x"), layout }
end

---@class Provenance
---@field origin? string the spec file
---@field target string
---@field variant string
---@field template string
---@field summary string
---@field operations integer

---@param program Program
---@param provenance Provenance
---@return table result see lib/driver.lua
function source.assemble(program, provenance)
    local buffers, used = list_buffers(program), bind_arguments(program)
    local helpers = used_helpers(program, used)
    local enum_lines, long_constants = used_sizes(program, used)
    if used[program.name] and program.sizes[program.name] then
        bad_input("the kernel's own source needs the name '%s'; choose another", program.name)
    end
    local options = "-cl-std=" .. (program.needs.language or "CL1.2")
    local rounding = program.divides and "-cl-fp32-correctly-rounded-divide-sqrt"
    program.needs.language = nil
    return {
        source = host.render(
            "lib/source.cl",
            text.with(provenance, {
                program = program,
                origin = provenance.origin or false,
                helpers = helpers,
                enum_lines = enum_lines,
                long_constants = long_constants,
                params = text.map(text.sorted_keys(program.params), function(name)
                    return ("%s=%s"):format(name, program.params[name])
                end),
                buffers = align(text.map(buffers, describe_buffer)),
                launches = align(text.map(program.launches, function(launch)
                    return {
                        launch.name,
                        ("global %d, local %d"):format(launch.groups * launch.group_size, launch.group_size),
                    }
                end)),
            })
        ),
        variant = provenance.variant,
        options = text.join({ options, rounding, program.driver_option }, " "),
        params = program.params,
        operations = provenance.operations,
        deterministic = program.deterministic,
        buffers = buffers,
        launches = text.map(program.launches, function(launch)
            local global, group = { launch.groups * launch.group_size, 1, 1 }, { launch.group_size, 1, 1 }
            return { kernel = launch.name, args = launch.args, global = global, ["local"] = group }
        end),
        needs = text.with(program.needs, { extensions = text.sorted_keys(program.needs.extensions) }),
    }
end

return source
