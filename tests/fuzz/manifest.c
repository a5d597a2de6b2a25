// A manifest that passes the checks must be safe to lay out, fill and compute a reference for.
#include <stdlib.h>

#include "runtime/reference.h"
#include "runtime/validate/bytes.h"
#include "runtime/validate/fill.h"

enum { MOST_BYTES = 1 << 13, MOST_BUFFERS = 16 };

static void check_row(void *context, size_t buffer, int64_t first, struct km_row *row) {
    const struct km_buffer *output = &((const struct km_manifest *)context)->buffers[buffer];
    if (!km_is_written(output) || first < 0 || first + row->count > output->shape.count)
        abort();
}

static bool is_small(const struct km_manifest *manifest) {
    for (size_t i = 0; i < manifest->buffer_count; i++)
        if (manifest->buffers[i].bytes > MOST_BYTES || manifest->buffers[i].shape.count > MOST_BYTES)
            return false;
    return manifest->buffer_count <= MOST_BUFFERS;
}

static void run_trial(struct km_manifest *manifest, const struct km_reference *reference, enum km_trial trial) {
    struct km_tensor inputs[MOST_BUFFERS] = {};
    struct km_error error;
    for (size_t i = 0; i < manifest->buffer_count; i++) {
        const struct km_buffer *buffer = &manifest->buffers[i];
        if (!km_is_read(buffer))
            continue;
        const struct km_fill fill = reference->fill(reference->context, trial, 0, i);
        void *image = malloc(buffer->bytes);
        inputs[i] =
            (struct km_tensor){buffer->type, buffer->shape, malloc(buffer->shape.count * km_types[buffer->type].size)};
        km_fill_tensor(&inputs[i], &fill, i);
        km_pack(&inputs[i], &buffer->layout, image);
        free(image);
    }
    reference->compute(reference->context, trial, inputs, &(struct km_sink){check_row, manifest}, &error);
    for (size_t i = 0; i < manifest->buffer_count; i++)
        free(inputs[i].data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct km_manifest manifest;
    struct km_reference reference;
    struct km_error error;
    if (km_manifest_parse((const char *)data, size, &manifest, &error) &&
        km_builtin_reference(&manifest, &reference, &error)) {
        for (enum km_trial trial = 0; trial < KM_TRIAL_COUNT && is_small(&manifest); trial++)
            if (reference.trials >> trial & 1)
                run_trial(&manifest, &reference, trial);
        reference.close(reference.context);
    }
    km_manifest_free(&manifest);
    return 0;
}
