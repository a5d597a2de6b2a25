#include "runtime/core/manifest.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

#define reject(error, ...) km_fail(error, KM_BAD_MANIFEST, __VA_ARGS__)

const char *const km_role_names[] = {"in", "out", "inout", "scratch"};

bool km_unpack(json_t *json, const char *where, struct km_error *error, const char *format, ...) {
    json_error_t failure;
    va_list arguments;
    va_start(arguments, format);
    const int status = json_vunpack_ex(json, &failure, 0, format, arguments);
    va_end(arguments);
    return status == 0 || reject(error, "%s: %s", where, failure.text);
}

// Names become parts of file names, so they are kept to these characters.
static bool is_name(const char *text) {
    for (const char *c = text; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '_' && *c != '-')
            return false;
    return *text != '\0';
}

static bool read_sizes(const json_t *list, size_t count, int64_t least, int64_t *sizes) {
    if (!json_is_array(list) || json_array_size(list) != count)
        return false;
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(list, i);
        sizes[i] = json_integer_value(item);
        if (!json_is_integer(item) || sizes[i] < least)
            return false;
    }
    return true;
}

static bool read_shape(const json_t *dims, struct km_shape *shape) {
    const size_t rank = json_array_size(dims);
    if (rank < 1 || rank > KM_MAX_RANK || !read_sizes(dims, rank, 0, shape->dims))
        return false;
    shape->rank = (int)rank;
    shape->count = 1;
    int64_t without_zeros = 1; // so that no partial product overflows either
    for (size_t i = 0; i < rank; i++) {
        if (shape->dims[i] && ckd_mul(&without_zeros, without_zeros, shape->dims[i]))
            return false;
        shape->count *= shape->dims[i];
    }
    return without_zeros <= INT64_MAX / 8;
}

static bool read_tensor(json_t *json, struct km_buffer *buffer, struct km_error *error) {
    const char *name = buffer->name, *type = nullptr, *tag = nullptr;
    json_t *dims = nullptr, *strides = nullptr;
    json_int_t offset = 0, mask = 0;
    if (!km_unpack(json, name, error, "{s:s, s:o, s?s, s?o, s?I, s?I}", "type", &type, "dims", &dims, "tag", &tag,
                   "strides", &strides, "offset", &offset, "mask", &mask))
        return false;
    buffer->mask = mask;
    if (!km_type_named(type, &buffer->type))
        return reject(error, "%s: unknown type '%s'", name, type);
    if (!read_shape(dims, &buffer->shape))
        return reject(error, "%s: dims must be 1 to %d sizes whose product fits 60 bits", name, KM_MAX_RANK);
    if (!tag == !strides || (tag && offset))
        return reject(error, "%s: needs either a tag, or strides and an offset", name);
    if (tag && !km_layout_from_tag(&buffer->shape, tag, &buffer->layout))
        return reject(error, "%s: '%s' is not a letter-form tag for its dims", name, tag);
    buffer->layout.offset = offset;
    if (strides && (offset < 0 || !read_sizes(strides, buffer->shape.rank, 0, buffer->layout.strides) ||
                    !km_layout_from_strides(&buffer->shape, &buffer->layout)))
        return reject(error, "%s: needs one stride per dimension and an offset, none negative or huge", name);
    if (buffer->bytes / km_types[buffer->type].size < (size_t)buffer->layout.extent)
        return reject(error, "%s: %zu bytes cannot hold its %lld elements", name, buffer->bytes,
                      (long long)buffer->layout.extent);
    return true;
}

static bool read_buffer(json_t *json, struct km_buffer *buffer, struct km_error *error) {
    const char *role = nullptr;
    json_int_t bytes = 0;
    if (!km_unpack(json, "a buffer", error, "{s:s, s:s, s:I}", "name", &buffer->name, "role", &role, "bytes", &bytes))
        return false;
    if (!is_name(buffer->name))
        return reject(error, "'%s' cannot name a buffer", buffer->name);
    if (bytes < 0)
        return reject(error, "%s: bytes is negative", buffer->name);
    buffer->bytes = (size_t)bytes;
    for (buffer->role = KM_IN; buffer->role <= KM_SCRATCH; buffer->role++)
        if (strcmp(role, km_role_names[buffer->role]) == 0)
            return buffer->role == KM_SCRATCH || read_tensor(json, buffer, error);
    return reject(error, "%s: unknown role '%s'", buffer->name, role);
}

static bool read_launch(json_t *json, const struct km_manifest *manifest, struct kernmint_launch *launch,
                        struct km_error *error) {
    json_t *args = nullptr, *global = nullptr, *local = nullptr;
    if (!km_unpack(json, "a launch", error, "{s:s, s:o, s:o, s:o}", "kernel", &launch->kernel, "args", &args, "global",
                   &global, "local", &local))
        return false;
    int64_t items[3], group[3];
    if (!read_sizes(global, 3, 1, items) || !read_sizes(local, 3, 1, group))
        return reject(error, "launch of %s: global and local must be three positive sizes", launch->kernel);
    for (int i = 0; i < 3; i++) {
        if (items[i] % group[i])
            return reject(error, "launch of %s: local does not divide global", launch->kernel);
        launch->global[i] = (size_t)items[i];
        launch->local[i] = (size_t)group[i];
    }
    if (!json_is_array(args))
        return reject(error, "launch of %s: args must be a list", launch->kernel);
    launch->arg_count = json_array_size(args);
    size_t *indices = calloc(launch->arg_count + 1, sizeof *indices);
    launch->args = indices;
    if (!indices)
        return km_out_of_memory(error);
    for (size_t i = 0; i < launch->arg_count; i++) {
        const char *name = json_string_value(json_array_get(args, i));
        const struct km_buffer *buffer = name ? km_manifest_buffer(manifest, name) : nullptr;
        if (!buffer)
            return reject(error, "launch of %s: argument %zu names no buffer", launch->kernel, i);
        indices[i] = (size_t)(buffer - manifest->buffers);
    }
    return true;
}

static bool is_list_of_strings(const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!json_is_string(json_array_get(list, i)))
            return false;
    return !list || json_is_array(list);
}

static bool read_needs(json_t *json, struct km_needs *needs, struct km_error *error) {
    if (!km_unpack(json, "needs", error, "{s?o, s?o, s?I, s?I, s?I, s?I !}", "extensions", &needs->extensions,
                   "cpu_features", &needs->cpu_features, "sub_group_size", &needs->sub_group_size, "compute_capability",
                   &needs->compute_capability, "newest_compute_capability", &needs->newest_compute_capability,
                   "local_bytes", &needs->local_bytes))
        return false;
    return (is_list_of_strings(needs->extensions) && is_list_of_strings(needs->cpu_features)) ||
           reject(error, "needs: extensions and cpu_features must be lists of names");
}

static bool read_lists(const json_t *buffers, const json_t *launches, struct km_manifest *manifest,
                       struct km_error *error) {
    if (!json_is_array(buffers) || !json_is_array(launches))
        return reject(error, "buffers and launches must be lists");
    manifest->buffers = calloc(json_array_size(buffers) + 1, sizeof *manifest->buffers);
    manifest->launches = calloc(json_array_size(launches) + 1, sizeof *manifest->launches);
    if (!manifest->buffers || !manifest->launches)
        return km_out_of_memory(error);
    for (manifest->buffer_count = 0; manifest->buffer_count < json_array_size(buffers); manifest->buffer_count++) {
        struct km_buffer buffer = {.name = ""};
        if (!read_buffer(json_array_get(buffers, manifest->buffer_count), &buffer, error))
            return false;
        if (km_manifest_buffer(manifest, buffer.name))
            return reject(error, "two buffers are named %s", buffer.name);
        manifest->buffers[manifest->buffer_count] = buffer;
    }
    for (size_t i = 0; i < json_array_size(launches); i++)
        if (!read_launch(json_array_get(launches, i), manifest, &manifest->launches[manifest->launch_count++], error))
            return false;
    return true;
}

static bool read_manifest(struct km_manifest *m, struct km_error *error) {
    json_t *format = json_object_get(m->json, "format"), *buffers = nullptr, *launches = nullptr, *needs = nullptr;
    int deterministic = true;
    if (!format)
        return reject(error, "not a manifest: it has no \"format\"");
    if (json_integer_value(format) != 1)
        return reject(error, "this version of kernmint reads manifests of format 1 only");
    if (!km_unpack(m->json, "manifest", error, "{s:s, s:s, s:s, s:s, s:s, s:s, s:o, s:o, s?s, s?o, s?o, s?F, s?b}",
                   "name", &m->name, "op", &m->op, "target", &m->target, "variant", &m->variant, "source", &m->source,
                   "options", &m->options, "buffers", &buffers, "launches", &launches, "problem", &m->problem,
                   "resolved", &m->resolved, "needs", &needs, "operations", &m->operations, "deterministic",
                   &deterministic))
        return false;
    m->deterministic = deterministic;
    if (!is_name(m->name) || !is_name(m->target))
        return reject(error, "name and target may hold only letters, digits, '_' and '-'");
    if (!*m->source || strchr(m->source, '/'))
        return reject(error, "source must name a file in the manifest's own folder, not '%s'", m->source);
    return (!needs || read_needs(needs, &m->needs, error)) && read_lists(buffers, launches, m, error);
}

bool km_manifest_parse(const char *text, size_t size, struct km_manifest *manifest, struct km_error *error) {
    json_error_t failure;
    *manifest = (struct km_manifest){.json = json_loadb(text, size, JSON_REJECT_DUPLICATES, &failure), .problem = ""};
    if (!manifest->json)
        return reject(error, "line %d: %s", failure.line, failure.text);
    if (read_manifest(manifest, error))
        return true;
    km_manifest_free(manifest);
    return false;
}

void km_manifest_free(struct km_manifest *manifest) {
    for (size_t i = 0; i < manifest->launch_count; i++)
        free((void *)manifest->launches[i].args);
    free(manifest->launches);
    free(manifest->buffers);
    json_decref(manifest->json);
    *manifest = (struct km_manifest){};
}

const struct km_buffer *km_manifest_buffer(const struct km_manifest *manifest, const char *name) {
    for (size_t i = 0; i < manifest->buffer_count; i++)
        if (strcmp(manifest->buffers[i].name, name) == 0)
            return &manifest->buffers[i];
    return nullptr;
}
