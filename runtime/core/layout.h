// Where the elements of a tensor lie in its buffer.
#ifndef KERNMINT_RUNTIME_LAYOUT_H
#define KERNMINT_RUNTIME_LAYOUT_H

#include <stdint.h>

enum { KM_MAX_RANK = 12, KM_MAX_BLOCKS = 3 * KM_MAX_RANK };

struct km_shape {
    int rank;
    int64_t dims[KM_MAX_RANK];
    int64_t count;
};

// All in elements.
struct km_layout {
    bool is_view;
    int64_t offset;
    int64_t strides[KM_MAX_RANK]; // of the outer part, where a dimension is blocked
    int block_count;
    struct {
        int dim;
        int64_t size, stride;
    } blocks[KM_MAX_BLOCKS]; // outermost first
    int64_t extent;          // padding and offset included
};

// These return false for a malformed tag, or sizes that overflow. A view's strides and offset must be set already.
bool km_layout_from_tag(const struct km_shape *shape, const char *tag, struct km_layout *layout);
bool km_layout_from_strides(const struct km_shape *shape, struct km_layout *layout);

// True if the buffer is the row-major array of the elements, and nothing else.
bool km_layout_is_plain(const struct km_shape *shape, const struct km_layout *layout);

// The coordinates of the element with this row-major index.
void km_coordinates(const struct km_shape *shape, int64_t index, int64_t *coordinates);

// The offsets of `count` elements that are consecutive in row-major order.
void km_layout_offsets(const struct km_shape *shape, const struct km_layout *layout, int64_t first, int count,
                       int64_t *offsets);

#endif
