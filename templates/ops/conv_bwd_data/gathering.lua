-- A tile of a result in planes, gathered in local memory. A lane has only a few neighbouring pixels of a channel, and
-- writing those would touch each sector of memory several times.
-- It lies there as bands of channels. A band is one image, whose channels follow each other in the result too,
-- or else all of the tile's pixels.
local Tensor = require "lib.tensor"
local index = require "lib.index"
local numbers = require "lib.numbers"
local text = require "lib.text"
local tiled = require "lib.conv.tiled"
local types = require "lib.types"

---@class PlaneGathering: Gathering
---@field conv Conv
---@field output Operand
---@field spread integer pixels for each place
---@field chunk integer elements in one write
---@field has_images boolean the bands are images
local Gathering = {}
Gathering.__index = Gathering

local WIDEST_WRITE, NARROWEST_TILE, TALLEST_TILE = 16, 16, 128

---@param conv Conv
---@return integer? places the fewest whose pixels are consecutive; none where strides leave ragged edges
local function count_whole_places(conv)
    local inner, whole = 1, 1
    for i = #conv.axes, 1, -1 do
        local input, stride = conv.axes[i].input.value, conv.axes[i].stride.value
        if input % stride ~= 0 then
            return nil
        end
        whole, inner = stride > 1 and inner or whole, inner * input // stride
    end
    return whole
end

---@param phases Phases
---@param output Operand
---@param input_piece integer places that are fetched together
---@return PlaneGathering?
function Gathering.new(phases, output, input_piece)
    local conv, tensor, spread = phases.conv, output.tensor, index.volume(phases.digits).value
    local whole, pixels = count_whole_places(conv), conv:volume("i").value
    local is_dense = tiled.names_planes(tensor) and output:is_planar()
    if not (whole and is_dense and (spread == 1 or phases.has_one) and tensor.type.size < 4) then
        return nil
    end
    local widest, tallest = WIDEST_WRITE // tensor.type.size, conv.program.given.tile_m or TALLEST_TILE
    if spread == 1 and pixels % (tensor.type.size == 1 and widest or 2) == 0 or conv.w.input.value % widest == 0 then
        return nil -- the lanes' own writes do as well
    end
    local self = setmetatable({ conv = conv, output = output, spread = spread, type = tensor.type }, Gathering)
    local places = pixels // spread
    self.has_images = pixels % widest ~= 0 and places <= tallest
    if self.has_images then
        self.unit, self.chunk = places, numbers.gcd(widest, numbers.gcd(conv.IC.value, NARROWEST_TILE) * pixels)
    else
        self.chunk = numbers.gcd(widest, pixels)
        local for_chunks = numbers.lcm(whole, numbers.lcm(self.chunk, spread) // spread)
        self.unit = numbers.lcm(for_chunks, numbers.lcm(input_piece, numbers.gcd(places, 4)))
    end
    self.bytes = function(rows, columns)
        return (self.has_images and rows // self.unit or 1) * columns * self:pitch(rows) * tensor.type.size
    end
    return self.unit <= tallest and self.chunk * tensor.type.size >= 4 and self or nil
end

---@param rows integer of a tile
---@return integer pixels
function Gathering:band(rows)
    return (self.has_images and self.unit or rows) * self.spread
end

---@param rows integer of a tile
---@return integer elements from one channel to the next; where it is free, such that lanes write to different banks
function Gathering:pitch(rows)
    local widest = WIDEST_WRITE // self.type.size
    return self.has_images and self:band(rows) or (numbers.ceil_div(self:band(rows), widest) | 1) * widest
end

---Where the pixel that the kernel's variables name goes.
---@param gemm Gemm
---@param ic Expr
---@param run integer pixels that are stored together
---@return string declaration
---@return View
function Gathering:view(gemm, ic, run)
    local kernel, rows = gemm.kernel, gemm.used_m.value
    local names, pixel, band, pitch = kernel.names, kernel.names.mb, self:band(rows), self:pitch(rows)
    for _, axis in ipairs(self.conv.axes) do
        pixel = pixel * axis.input + names["i" .. axis.name]
    end
    local within = index.reassemble(pixel) - names.first_m * self.spread
    local declaration, position =
        kernel:declare("position", tostring(within), { lo = 0, hi = rows * self.spread - run, multiple = run })
    local offset = (position // band * gemm.tile.n + ic - names.first_n) * pitch + position % band
    local flat = Tensor.dense("results", self.type, { dims = { index.of(1) }, labels = { "offset" } }, "a")
    return declaration, text.with(flat:at { 0 }, { offset = offset, space = "local" })
end

---@param gemm Gemm
---@return string statements that copy the tile to the result
function Gathering:write_out(gemm)
    local rows = gemm.used_m.value
    gemm.kernel.writes[self.output.tensor.name] = true
    return gemm:render("ops/conv_bwd_data/gathering.cl", {
        gathering = self,
        conv = self.conv,
        band = self:band(rows),
        pitch = self:pitch(rows),
        words = types.vector("uint", self.chunk * self.type.size // 4),
    })
end

return Gathering
