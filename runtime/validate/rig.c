#include "runtime/validate/rig.h"

#include <stdlib.h>

void km_rig_enter(const struct km_rig *rig, enum km_phase phase) {
    rig->observer.enter(rig->observer.context, phase);
}

static void expose_storage(struct km_rig *rig, size_t index) {
    rig->inputs[index] = rig->storage[index].input;
    rig->memory[index] = rig->storage[index].memory;
}

bool km_rig_create(const struct km_queue *queue, const struct km_manifest *manifest, const char *source,
                   struct km_observer observer, struct km_rig *rig, struct km_error *error) {
    const size_t count = manifest->buffer_count;
    *rig = (struct km_rig){queue,
                           manifest,
                           observer,
                           .storage = calloc(count + 1, sizeof *rig->storage),
                           .inputs = calloc(count + 1, sizeof *rig->inputs),
                           .memory = calloc(count + 1, sizeof(cl_mem))};
    if (!rig->storage || !rig->inputs || !rig->memory)
        return km_out_of_memory(error);
    km_rig_enter(rig, KM_BUILDING);
    if (!km_program_build(manifest, source, queue->context, queue->device->id, &rig->program, error))
        return false;
    km_rig_enter(rig, KM_RUNNING);
    for (size_t i = 0; i < count; i++) {
        if (!km_storage_create(queue, &manifest->buffers[i], &rig->storage[i], error))
            return false;
        expose_storage(rig, i);
    }
    return true;
}

void km_rig_free(struct km_rig *rig) {
    km_rig_enter(rig, KM_RUNNING);
    clFinish(rig->queue->commands); // after a failed launch, earlier ones may still be using the buffers
    km_program_free(&rig->program);
    for (size_t i = 0; rig->storage && i < rig->manifest->buffer_count; i++)
        km_storage_free(&rig->storage[i]);
    free((void *)rig->memory);
    free(rig->inputs);
    free(rig->storage);
}

static json_t *buffer_json(const struct km_rig *rig, size_t index) {
    return json_array_get(json_object_get(rig->manifest->json, "buffers"), index);
}

bool km_rig_adopt(struct km_rig *rig, struct km_rig *other) {
    const struct km_manifest *manifest = rig->manifest;
    if (rig->queue != other->queue || !json_equal(manifest->resolved, other->manifest->resolved))
        return false;
    for (size_t i = 0; i < manifest->buffer_count; i++)
        if (manifest->buffers[i].role != KM_SCRATCH && !json_equal(buffer_json(rig, i), buffer_json(other, i)))
            return false;
    for (size_t i = 0; i < manifest->buffer_count; i++) {
        if (manifest->buffers[i].role == KM_SCRATCH)
            continue;
        const struct km_storage unused = rig->storage[i];
        rig->storage[i] = other->storage[i];
        rig->storage[i].buffer = unused.buffer;
        other->storage[i] = unused;
        expose_storage(rig, i);
    }
    return true;
}

bool km_rig_run(struct km_rig *rig, uint8_t poison, enum km_inputs inputs, struct km_error *error) {
    const bool again = inputs != KM_SEND_INPUTS, is_trusting = inputs == KM_INPUTS_TRUSTED;
    struct km_storage *const end = rig->storage + rig->manifest->buffer_count;
    km_rig_enter(rig, KM_CHECKING);
    for (struct km_storage *storage = rig->storage; storage < end; storage++)
        if (!again || storage->buffer->role != KM_IN)
            km_storage_prepare(storage, poison);

    km_rig_enter(rig, KM_RUNNING);
    rig->has_run = true;
    bool ok = true;
    for (struct km_storage *storage = rig->storage; ok && storage < end; storage++)
        ok = (again && storage->buffer->role == KM_IN) || km_storage_upload(rig->queue, storage, error);
    ok = ok && km_program_enqueue(&rig->program, rig->queue->commands, rig->memory, nullptr, error) &&
         km_cl_ok(clFinish(rig->queue->commands), "the kernel failed", error);
    for (struct km_storage *storage = rig->storage; ok && storage < end; storage++)
        ok = (is_trusting && storage->buffer->role == KM_IN) || km_storage_download(rig->queue, storage, error);
    const cl_int finished = clFinish(rig->queue->commands); // even after a failure, as the images are in use until then
    ok = ok && km_cl_ok(finished, "cannot read a buffer", error);

    km_rig_enter(rig, KM_CHECKING);
    for (struct km_storage *storage = rig->storage; ok && storage < end; storage++)
        ok = (is_trusting && storage->buffer->role == KM_IN) || km_storage_inspect(storage, error);
    return ok;
}
