-- The `nvidia` target with Hopper's warp-group products (wgmma), which exist on compute capability 9.0 alone.
local nvidia = require "targets.nvidia"
local text = require "lib.text"

---@type Target
return text.with(nvidia, {
    settings = text.with(nvidia.settings, { local_bytes = 227 * 1024 }),
    has_tall_windows = true,
    turns_tf32 = true,
    tiles = "targets.nvidia-hopper.tiles",
})
