-- What the tensor-core engines share: swizzled tiles in local memory.
local ptx = require "targets.nvidia.ptx"
local text = require "lib.text"
local types = require "lib.types"
local units = require "lib.units"

local staging = { least_copy = 4, uses_strands = true, lends_tiles = true }

-- Along k: one copy, one tensor-core product, one stage.
staging.RUN_BYTES, staging.SLICE_BYTES, staging.STEP_BYTES = 16, 32, 128
local CACHED_REPEATS = 3 -- of the same data within a tile, from which copies go by way of L1

---@class WarpTile: GemmTile
---@field warp_m integer rows of a warp's sums
---@field warp_n integer
---@field block_spacing integer rows from one of a warp's 16-row blocks to the next
---@field planes? integer into which each value is cut
---@field a_room? integer tiles of A that local memory has room for, if it is to gather results
---@field row_run integer rows of a lane's sums that are neighbours
---@field turns_a? boolean A has k down its rows and B along them, so A's fragments are put together in registers
---@field interleaves? boolean a lane's columns in two blocks are neighbours
---@field lags? boolean a turn's products may still be under way, or to come, during the next
---@field tap_blocks? integer of 16 columns, which a warp has of each tap of a B that slides
---@field deals? boolean B's columns lie in local memory as squares.lua of nvidia-hopper deals them

---@param data_type DataType
---@return integer
function staging.run_length(data_type)
    return staging.RUN_BYTES // data_type.size
end

---Tensor cores truncate as they add, which shows in an f32 result. Each step's products then start from zero, in
---registers of their own, and join the sums by ordinary additions.
---@param gemm Gemm|Arithmetic
---@return boolean
function staging.is_precise(gemm)
    local is_strict = gemm.a_type.is_float and gemm.program.problem.fpmath ~= "tf32"
    return is_strict and (gemm.a_type == types.f32 or types.named(gemm.result_type).size == 4) or false
end

---@param product Arithmetic
---@return integer
function staging.slide_depth(product)
    return staging.SLICE_BYTES // product.a_type.size
end

---@param a DataType
---@param b DataType
---@return string a as PTX names it in a product
---@return string b
function staging.product_types(a, b)
    return a == types.f32 and "tf32" or a.name, b == types.f32 and "tf32" or b.name
end

---@param gemm Gemm
---@return string name of the function that rounds four floats for the tensor cores
function staging.to_tf32(gemm)
    local env = { multiply = ptx(gemm.program, "multiply_toward_zero"), is_exact = staging.is_precise(gemm) }
    return gemm.program:helper("to_tf32", "targets/nvidia/tf32.cl", env)
end

---@param operand StagedOperand
---@return string
function staging.declare(operand)
    local panels = operand.runs // operand.panel
    local stages = not operand.is_held and operand.stages
    local tile = operand.gemm.tile --[[@as WarpTile]]
    stages = operand.name == "a" and tile.a_room or stages
    local extents = { stages, operand.layers or false, panels > 1 and panels, operand.rows, operand.panel }
    local brackets = text.join(
        text.map(extents, function(extent)
            return extent and "[" .. extent .. "]"
        end),
        ""
    )
    return ("local uint4 %s_tiles%s __attribute__((aligned(1024)));"):format(operand.name, brackets)
end

---@class Place
---@field step? Expr
---@field layer? Index
---@field row Expr
---@field run Expr

---Where a run is in local memory. Swizzling sends the same run of eight rows to eight different banks.
---@param gemm Gemm
---@param operand StagedOperand
---@param place Place
---@return string address
---@return Expr beyond runs past that, which unrolling makes a constant
local function locate(gemm, operand, place)
    local kernel, panel, run = gemm.kernel, operand.panel, place.run
    local swizzle, column = place.row // (8 // panel) % panel, tostring(run % panel)
    if swizzle.value ~= 0 then
        column = ("%s ^ %s"):format(text.operand(column), text.operand(tostring(swizzle)))
    end
    local own_panel, more_panels = kernel:split_constant(run // panel)
    local own_row, more_rows = kernel:split_constant(place.row)
    local stage, address = not operand.is_held and place.step % operand.stages, "&" .. operand.name .. "_tiles"
    for _, i in ipairs { stage, place.layer or false, operand.runs > panel and own_panel, own_row, column } do
        address = i and ("%s[%s]"):format(address, i) or address
    end
    return address, (more_panels * operand.rows + more_rows) * panel
end

---@param gemm Gemm
---@param operand StagedOperand
---@param place Place
---@return string
function staging.address(gemm, operand, place)
    local address, beyond = locate(gemm, operand, place)
    return beyond.value == 0 and address or ("%s + %s"):format(address, beyond)
end

---@param view View
---@return string|false truth of its guard, where that is known
local function is_decided(view)
    return (view.guard.always or view.guard.never) and tostring(view.guard.always)
end

---@param alignment integer? of an operand's rows
---@param sectors integer
---@return boolean whether some row starts within a stretch of so many
local function parts_sectors(alignment, sectors)
    return (alignment or 0) % (sectors * units.SECTOR) ~= 0
end

---Copies that pass L1 by are the faster, unless they ask L2 for the same sectors over and over. That takes up to
---twice as long.
---@param gemm Gemm
---@param operand StagedOperand
---@return boolean
local function goes_by_l1(gemm, operand)
    if operand.name == "b" then
        -- All work-groups of a one-step sum read the same few lines, which shows where rows part those oddly.
        local is_hot = not gemm.can_split and gemm.steps == 1 and parts_sectors(gemm.b_alignment, 2)
        local repeats = operand.extent >= CACHED_REPEATS * (gemm.distinct_n or operand.extent)
        return is_hot or repeats or parts_sectors(gemm.b_alignment, 1)
    end
    -- Beside the stages of a long sum, L1 has room for one operand only.
    local has_room = not (gemm.can_split and parts_sectors(gemm.b_alignment, 1))
    local is_in_strips = operand.is_held and operand.panel <= 2 and operand.runs > operand.panel
    return is_in_strips or has_room and not gemm.has_crossed_a and parts_sectors(gemm.a_alignment, 1)
end

---@param gemm Gemm
---@param operand StagedOperand
---@param view View
---@param place? Place if not that of the kernel's `row` and `run`
---@return string
function staging.copy(gemm, operand, view, place)
    local names = gemm.kernel.names
    local to, beyond = locate(gemm, operand, place or { step = names.fetched, row = names.row, run = names.run })
    local exists = is_decided(view)
    local bytes = staging.RUN_BYTES // operand.pieces
    local env = { reads_on = false, bytes = bytes, T = types.vector("uint", bytes // 4) }
    if operand.pieces > 1 then
        to = ("(local %s *)%s + %s"):format(env.T, text.operand(to), names.piece)
        env.is_cached, env.suffix = true, "_" .. bytes
    else
        env.is_cached = goes_by_l1(gemm, operand)
        env.reads_on = gemm.is_k_major and operand.type.size == 2 and not gemm.b_sampling and gemm.can_split or false
        env.suffix = env.is_cached and "_cached" or ""
    end
    local copy = ptx(gemm.program, "copy_async", env)
    return text.join {
        not exists and ("const bool exists = %s;"):format(view.guard),
        ("%s(%s, %s, %s, %s);"):format(copy, to, beyond, view:address_in(gemm.kernel), exists or "exists"),
    }
end

---@param gemm Gemm
---@param view View
---@return string
function staging.prefetch(gemm, view)
    local exists = is_decided(view) or view.guard
    return ("%s(%s, %s);"):format(ptx(gemm.program, "prefetch"), view:address_in(gemm.kernel), exists)
end

---@param gemm Gemm
---@return string
function staging.commit(gemm)
    return ptx(gemm.program, "commit_copies") .. "();"
end

---@param gemm Gemm
---@param pending? integer turns of copies that may go on; by default all after the tile that is multiplied next
---@return string
function staging.wait_for_copies(gemm, pending)
    pending = pending or gemm.tile.ahead - 1
    return ptx(gemm.program, "wait_until_pending", { suffix = "_" .. pending, pending = pending }) .. "();"
end

---@param gemm Gemm
---@param sum string
---@param m Expr
---@param k Expr
---@return string
function staging.add_element_of_a(gemm, sum, m, k)
    local c_type, row, along = gemm.a_type.c, gemm.a:rows_first(m, k)
    local run = staging.address(gemm, gemm.a, { step = gemm.kernel.names.step, row = row, run = along // gemm.run })
    local element = types.convert(gemm.program, ("run[%s]"):format(along % gemm.run), gemm.a_type, types.f32, 1)
    local pointer = ("const local %s *run = (const local %s *)%s;"):format(c_type, c_type, text.operand(run))
    return ("%s\n%s += %s;"):format(pointer, sum, element)
end

return staging
