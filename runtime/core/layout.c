#include "runtime/core/layout.h"

#include <ctype.h>
#include <stdckdint.h>
#include <stddef.h>
#include <stdlib.h>

// Reads what follows a tag's letters, such as "8b16a2b". Gives the set of dimensions that have a block.
static bool read_blocks(const char *text, int rank, struct km_layout *layout, unsigned *blocked) {
    while (*text) {
        char *end = nullptr;
        const long long size = strtoll(text, &end, 10);
        const int dim = *end - 'a';
        if (!isdigit((unsigned char)*text) || size < 1 || dim < 0 || dim >= rank ||
            layout->block_count == KM_MAX_BLOCKS)
            return false;
        layout->blocks[layout->block_count].dim = dim;
        layout->blocks[layout->block_count++].size = size;
        *blocked |= 1U << dim;
        text = end + 1;
    }
    return true;
}

bool km_layout_from_tag(const struct km_shape *shape, const char *tag, struct km_layout *layout) {
    *layout = (struct km_layout){.extent = 1};
    int order[KM_MAX_RANK] = {};
    int64_t outer[KM_MAX_RANK] = {};
    unsigned seen = 0, upper_case = 0, blocked = 0;
    for (int i = 0; i < shape->rank; i++) {
        const int dim = order[i] = tolower((unsigned char)tag[i]) - 'a';
        if (dim < 0 || dim >= shape->rank || seen & 1U << dim)
            return false;
        seen |= 1U << dim;
        upper_case |= isupper((unsigned char)tag[i]) ? 1U << dim : 0;
        outer[dim] = shape->dims[dim];
    }
    if (!read_blocks(tag + shape->rank, shape->rank, layout, &blocked) || blocked != upper_case)
        return false;

    for (int i = layout->block_count - 1; i >= 0; i--) {
        const int64_t size = layout->blocks[i].size;
        int64_t *left = &outer[layout->blocks[i].dim];
        *left = *left / size + (*left % size != 0);
        layout->blocks[i].stride = layout->extent;
        if (ckd_mul(&layout->extent, layout->extent, size))
            return false;
    }
    for (int i = shape->rank - 1; i >= 0; i--) {
        layout->strides[order[i]] = layout->extent;
        if (ckd_mul(&layout->extent, layout->extent, outer[order[i]]))
            return false;
    }
    return true;
}

bool km_layout_from_strides(const struct km_shape *shape, struct km_layout *layout) {
    layout->is_view = true;
    layout->extent = 0;
    if (!shape->count)
        return true;
    int64_t last = layout->offset;
    for (int dim = 0; dim < shape->rank; dim++) {
        int64_t span = 0;
        if (ckd_mul(&span, shape->dims[dim] - 1, layout->strides[dim]) || ckd_add(&last, last, span))
            return false;
    }
    return !ckd_add(&layout->extent, last, 1);
}

bool km_layout_is_plain(const struct km_shape *shape, const struct km_layout *layout) {
    int64_t stride = 1;
    for (int dim = shape->rank - 1; dim >= 0; stride *= shape->dims[dim--])
        if (shape->dims[dim] > 1 && layout->strides[dim] != stride)
            return false;
    return !layout->block_count && layout->extent == shape->count;
}

void km_coordinates(const struct km_shape *shape, int64_t index, int64_t *coordinates) {
    for (int dim = shape->rank - 1; dim >= 0; index /= shape->dims[dim--])
        coordinates[dim] = index % shape->dims[dim];
}

static int64_t offset_along(const struct km_layout *layout, int dim, int64_t coordinate) {
    int64_t offset = 0;
    for (int i = layout->block_count - 1; i >= 0; i--) {
        if (layout->blocks[i].dim == dim) {
            offset += coordinate % layout->blocks[i].size * layout->blocks[i].stride;
            coordinate /= layout->blocks[i].size;
        }
    }
    return offset + coordinate * layout->strides[dim];
}

void km_layout_offsets(const struct km_shape *shape, const struct km_layout *layout, int64_t first, int count,
                       int64_t *offsets) {
    if (shape->rank < 1) // which no manifest allows
        unreachable();
    int64_t at[KM_MAX_RANK] = {}, parts[KM_MAX_RANK] = {}, offset = layout->offset;
    km_coordinates(shape, first, at);
    for (int dim = 0; dim < shape->rank; dim++)
        offset += parts[dim] = offset_along(layout, dim, at[dim]);
    int last = shape->rank - 1;
    while (last > 0 && shape->dims[last] == 1)
        last--;
    bool last_is_blocked = false;
    for (int i = 0; i < layout->block_count; i++)
        last_is_blocked |= layout->blocks[i].dim == last;

    for (int done = 0; done < count;) {
        const int64_t to_end = last_is_blocked ? 1 : shape->dims[last] - at[last];
        const int run = to_end < count - done ? (int)to_end : count - done;
        for (int i = 0; i < run; i++)
            offsets[done + i] = offset + i * layout->strides[last];
        done += run;
        at[last] += run - 1;
        for (int dim = last, carry = 1; carry && dim >= 0; dim--) {
            carry = ++at[dim] == shape->dims[dim];
            at[dim] = carry ? 0 : at[dim];
            offset -= parts[dim];
            offset += parts[dim] = carry ? 0 : offset_along(layout, dim, at[dim]);
        }
    }
}
