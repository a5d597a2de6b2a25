-- Draws random specs: small problems whose sizes sit at, just below and just above the tile sizes.
local problems = {}

local state = 0

function problems.seed(seed)
    state = seed
end

-- SplitMix64, since math.random may differ between Lua builds.
local function below(count)
    state = state + 0x9e3779b97f4a7c15
    local z = (state ~ (state >> 30)) * 0xbf58476d1ce4e5b9
    z = (z ~ (z >> 27)) * 0x94d049bb133111eb
    return ((z ~ (z >> 31)) >> 1) % count
end

local function pick(list)
    return list[below(#list) + 1]
end

local function chance(percent)
    return below(100) < percent
end

problems.pick, problems.chance, problems.below = pick, chance, below

-- Sizes that the kernel under test is known to tile by.
local favoured = {}

function problems.favour(tiles)
    favoured = tiles
end

local function near(tiles)
    local tile = pick(#favoured > 0 and chance(30) and favoured or tiles)
    return math.max(tile + pick { -1, 0, 0, 1 }, 1)
end

local FLOATS = { "f32", "f32", "f32", "bf16", "bf16", "f16" }
local ANY_TYPE = { "f32", "f32", "bf16", "f16", "s32", "s8", "u8" }
local ALGORITHMS = { "add", "sub", "mul", "div", "min", "max", "ge", "gt", "le", "lt", "eq", "ne" }
local ELTWISE = {
    "relu",
    "relu:0.25",
    "elu:0.5",
    "linear:2:0.5",
    "pow:0.5:2",
    "clip:-2:3",
    "square",
    "abs",
    "sqrt",
    "exp",
    "log",
    "tanh",
    "round",
    "logistic",
    "swish:1.5",
    "soft_relu:2",
    "mish",
    "hardsigmoid:0.25:0.5",
    "hardswish:0.25:0.5",
    "gelu_tanh",
    "gelu_erf",
}

local function shuffled_dims(rank)
    local order = {}
    for dim = 1, rank do
        table.insert(order, below(dim) + 1, dim)
    end
    return order
end

local function random_tag(rank)
    local letters, blocks = {}, ""
    for _, dim in ipairs(shuffled_dims(rank)) do
        letters[#letters + 1] = string.char(96 + dim)
    end
    for _ = 1, pick { 0, 1, 1, 2, 3 } do
        local position = below(rank) + 1
        blocks = blocks .. pick { 2, 3, 4, 4, 8 } .. letters[position]:lower()
        letters[position] = letters[position]:upper()
    end
    return table.concat(letters) .. blocks
end

local function random_view(data_type, dims)
    local strides, stride = {}, pick { 1, 1, 1, 2 }
    for _, dim in ipairs(shuffled_dims(#dims)) do
        strides[dim] = stride
        stride = stride * math.max(dims[dim], 1) + pick { 0, 0, 1, 16 }
    end
    return { data_type, strides = strides, offset = pick { 0, 1, 16, 33 } }
end

-- One of the usual tags mostly, else anything.
local function tensor(data_type, dims, usual)
    local roll = below(100)
    if roll < 8 then
        return random_view(data_type, dims)
    end
    return data_type .. ":" .. (roll < 20 and random_tag(#dims) or pick(usual))
end

local function post_ops(rank)
    local list = {}
    for i = 1, pick { 0, 0, 1, 2, 4 } do
        list[i] = pick {
            pick(ELTWISE),
            pick(ELTWISE),
            pick { "sum", "sum:0.5", "sum:2:3" },
            ("%s:%s:%d"):format(pick(ALGORITHMS), pick(ANY_TYPE), below(1 << rank)),
            pick { "prelu", rank > 1 and "prelu:per_oc" or "prelu" },
        }
    end
    return list
end

local function subset(list)
    local chosen = {}
    for _, item in ipairs(list) do
        chosen[#chosen + 1] = chance(35) and item or nil
    end
    return chosen
end

local ACTIVATIONS = { "any", "any", "any", "axb", "axb", "abx", "aBx16b", "aBx32b", "ABx16a16b" }
local CHANNEL_TILES = { 2, 2, 4, 4, 8, 8, 16, 16, 24, 32, 32, 48, 64, 64, 96, 128, 192, 256 }
local WEIGHTS = { "any", "any", "any", "any", "abx" }

-- Returns the descriptor and the dimensions of its src, weights and dst.
local function convolution(is_transposed)
    local groups, mb = pick { 1, 1, 1, 1, 2, 3 }, pick { 1, 2, 2, 3, near { 16, 16, 32 } }
    local ic, oc = near(CHANNEL_TILES), near(CHANNEL_TILES)
    if chance(20) then
        groups, ic, oc = near { 4, 16, 32 }, 1, 1
    elseif chance(12) then -- groups that are bundled
        groups, ic, oc = pick { 2, 4, 6, 8 }, near { 2, 4, 8 }, near { 2, 4, 8 }
    end
    local src, weights, dst = { mb, groups * ic }, { oc, ic }, { mb, groups * oc }
    local text = ("%smb%dic%doc%d"):format(groups > 1 and "g" .. groups or "", mb, src[2], dst[2])
    if groups > 1 then
        table.insert(weights, 1, groups)
    end
    local axes = pick { { "w" }, { "h", "w" }, { "h", "w" }, { "d", "h", "w" } }
    for _, axis in ipairs(axes) do
        local k, s, d = pick { 1, 1, 2, 3, 3, #axes < 3 and 5 or 2 }, pick { 1, 1, 1, 2, 2, 3 }, pick { 0, 0, 0, 1, 2 }
        local narrow = axis == "w" and near { 2, 4, 8, #axes < 3 and 16 or 4 } or pick { 1, 2, 3, 5 }
        -- Padding follows from the sizes, so it comes out uneven and negative too.
        local wide = math.max((narrow - 1) * s + (k - 1) * (d + 1) + 1 - pick { 0, 0, 1, 2, 2, 4, -2 }, 1)
        local i, o = is_transposed and narrow or wide, is_transposed and wide or narrow
        text = text .. ("i@%do@%dk@%ds@%dd@%d"):gsub("@", axis):format(i, o, k, s, d)
        src[#src + 1], weights[#weights + 1], dst[#dst + 1] = i, k, o
    end
    return text, src, weights, dst
end

local function float_types()
    local shared = chance(4) and "f64" or pick(FLOATS)
    return shared, chance(25) and pick(FLOATS) or shared
end

local function factor_types()
    if chance(55) then
        return pick { "u8", "u8", "s8" }, pick { "s8", "s8", "s8", "u8" }
    end
    return float_types()
end

function problems.conv_bwd_weights()
    local shape, src, weights, dst = convolution(false)
    local src_type, dst_type = float_types()
    return {
        shape = shape,
        src = tensor(src_type, src, ACTIVATIONS),
        diff_dst = tensor(dst_type, dst, ACTIVATIONS),
        diff_weights = tensor(pick { "f32", src_type }, weights, WEIGHTS),
        diff_bias = chance(60) and pick { "f32", src_type } or nil,
        fpmath = chance(10) and "tf32" or nil,
    }
end

function problems.conv_bwd_data()
    local shape, src, weights, dst = convolution(false)
    local input_type, weights_type = factor_types()
    return {
        shape = shape,
        diff_dst = tensor(input_type, dst, ACTIVATIONS),
        weights = tensor(weights_type, weights, WEIGHTS),
        diff_src = tensor(pick(ANY_TYPE), src, ACTIVATIONS),
        fpmath = chance(10) and "tf32" or nil,
    }
end

function problems.deconv()
    local shape, src, weights, dst = convolution(true)
    local input_type, weights_type = factor_types()
    return {
        shape = shape,
        src = tensor(input_type, src, ACTIVATIONS),
        weights = tensor(weights_type, weights, WEIGHTS),
        dst = tensor(pick(ANY_TYPE), dst, ACTIVATIONS),
        bias = chance(60) and pick(ANY_TYPE) or nil,
        scales = subset { "src", pick { "weights", "weights:per_oc" }, "dst" },
        zero_points = input_type:find "8"
                and subset { pick { "src", "src:per_dim_1" }, pick { "dst", "dst:per_dim_1" } }
            or nil,
        post_ops = post_ops(#dst),
    }
end

-- Returns dimensions, and the tags that most of the problem's tensors share.
local function pointwise()
    local dims = {}
    for dim = 1, pick { 1, 2, 3, 4, 4, 4, 5, 6 } do
        dims[dim] = dim <= 2 and near { 2, 4, 16, 32 } or pick { 1, 2, 3, 4 }
    end
    dims[#dims] = chance(2) and 0 or near { 2, 4, 8, 16, 32, 64, 128, 256 }
    local tags = #dims > 1 and { "abx", "axb", "aBx16b", "ABx16a16b", "ABx32a16b", "ABx4a4b" } or { "abx" }
    local shared = pick(tags)
    return dims, { shared, shared, shared, shared, "abx", pick(tags) }
end

local function pointwise_type()
    return chance(3) and "f64" or pick(ANY_TYPE)
end

function problems.binary()
    local dims, tags = pointwise()
    local function broadcast(percent)
        local own = {}
        for dim, size in ipairs(dims) do
            own[dim] = chance(percent) and 1 or size
        end
        return own
    end
    local dims0, dims1 = broadcast(pick { 0, 0, 0, 30 }), broadcast(pick { 0, 50 })
    for dim in ipairs(dims) do
        dims[dim] = dims0[dim] == 1 and dims1[dim] or dims0[dim]
    end
    local inplace = chance(15)
    return {
        alg = chance(8) and "select" or pick(ALGORITHMS),
        shape = table.concat(dims0, "x") .. ":" .. table.concat(dims1, "x"),
        src0 = tensor(pointwise_type(), dims0, tags),
        src1 = tensor(pointwise_type(), dims1, tags),
        dst = not inplace and tensor(pointwise_type(), dims, tags) or nil,
        inplace = inplace,
        scales = subset { "src0", "src1" },
        post_ops = post_ops(#dims),
    }
end

function problems.reorder()
    local dims, tags = pointwise()
    local is_plain = chance(50)
    return {
        shape = table.concat(dims, "x"),
        src = tensor(pointwise_type(), dims, tags),
        dst = tensor(pointwise_type(), dims, tags),
        scales = not is_plain and subset { pick { "src", "src:per_dim_0" }, "dst" } or nil,
        zero_points = not is_plain and subset { "src", "dst" } or nil,
        post_ops = not is_plain and subset { "sum:0.5" } or nil,
    }
end

return problems
