$ local function label(first, position) return position == 1 and first or (" "):rep(#first) end
// ${program.name}: ${summary}.
// To change it, edit ${origin and origin .. " or " or ""}${template}.
//
// Problem:  ${program.problem.text}
// Variant:  ${variant} for ${target}${#params > 0 and ", with " .. table.concat(params, " ") or ""}
$ for position, buffer in ipairs(buffers) do
// ${label("Buffers: ", position)} ${buffer}
$ end
$ for position, launch in ipairs(launches) do
// ${label("Launches:", position)} ${launch}
$ end
// Work:     ${operations} operations

$ if #launches > 0 then
$ if program.needs.extensions.cl_khr_fp64 then
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
$ end
#pragma OPENCL FP_CONTRACT OFF
$ end

$ if #enum_lines > 0 then
enum {
    ${enum_lines}
};
$ end
${long_constants}

$ for _, helper in ipairs(helpers) do
${helper}

$ end
$ for _, launch in ipairs(program.launches) do
// ${launch.summary}
$ if #launch.attributes > 0 then
__attribute__((${table.concat(launch.attributes, ", ")}))
$ else
// A required work-group size would override ${program.driver_option} in the build options.
$ end
kernel void ${launch.name}(${table.concat(launch.parameters, ", ")}) ${launch.body}

$ end
