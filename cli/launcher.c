#include "cli/launcher.h"

#include "generator/embed.h"
#include "runtime/core/manifest.h"

static const char launcher_text[] = {
#embed "../runtime/core/launcher.h" suffix(, 0)
};

struct writer {
    FILE *stream;
    const struct km_manifest *manifest;
    const char *prefix;
    struct strings names; // of the buffers, as identifiers
};

static void write_string(FILE *stream, const char *text) {
    json_t *json = must(json_string(text)); // C reads JSON's escapes for printable text
    json_dumpf(json, stream, JSON_ENCODE_ANY);
    json_decref(json);
}

static void write_sizes(FILE *stream, const size_t *sizes, size_t count) {
    fputs(count ? "{" : "{0", stream);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%s%zu", i ? ", " : "", sizes[i]);
    fputc('}', stream);
}

static void write_byte_counts(const struct writer *w) {
    fputs("\n// The least size of each tensor's buffer. The source's first lines give types and layouts.\n", w->stream);
    for (size_t i = 0; i < w->manifest->buffer_count; i++)
        if (w->manifest->buffers[i].role != KM_SCRATCH)
            fprintf(w->stream, "#define %s_%s_bytes ((size_t)%zu)\n", w->prefix, w->names.items[i],
                    w->manifest->buffers[i].bytes);
}

static void write_buffers(const struct writer *w) {
    fputs("    static const struct kernmint_slot buffers[] = {\n", w->stream);
    for (size_t i = 0; i < w->manifest->buffer_count; i++) {
        if (w->manifest->buffers[i].role == KM_SCRATCH)
            fprintf(w->stream, "        {%zu, CL_TRUE}, // %s\n", w->manifest->buffers[i].bytes, w->names.items[i]);
        else
            fprintf(w->stream, "        {%s_%s_bytes, CL_FALSE},\n", w->prefix, w->names.items[i]);
    }
    fputs("    };\n", w->stream);
}

static void write_launches(const struct writer *w) {
    const struct kernmint_launch *launches = w->manifest->launches;
    for (size_t i = 0; i < w->manifest->launch_count; i++) {
        fprintf(w->stream, "    static const size_t args%zu[] = ", i);
        write_sizes(w->stream, launches[i].args, launches[i].arg_count);
        fputs(";\n", w->stream);
    }
    fputs("    static const struct kernmint_launch launches[] = {\n", w->stream);
    for (size_t i = 0; i < w->manifest->launch_count; i++) {
        fputs("        {", w->stream);
        write_string(w->stream, launches[i].kernel);
        fprintf(w->stream, ", %zu, args%zu, ", launches[i].arg_count, i);
        write_sizes(w->stream, launches[i].global, 3);
        fputs(", ", w->stream);
        write_sizes(w->stream, launches[i].local, 3);
        fputs("},\n", w->stream);
    }
    fputs("    };\n", w->stream);
}

static void write_build(const struct writer *w) {
    const struct km_manifest *manifest = w->manifest;
    fprintf(w->stream,
            "\n// Call %s_release() whatever the result.\n"
            "static inline cl_int %s_build(\n    struct %s *self, cl_context context, cl_device_id device) {\n",
            w->prefix, w->prefix, w->prefix);
    write_buffers(w);
    if (manifest->launch_count)
        write_launches(w);
    fprintf(w->stream, "    const struct kernmint_plan plan = {\n        %s_source,\n        ", w->prefix);
    write_string(w->stream, manifest->options);
    fprintf(w->stream,
            ",\n        %zu, %zu, buffers, %s,\n    };\n"
            "    return kernmint_launcher_build(&self->launcher, &plan, context, device);\n}\n",
            manifest->buffer_count, manifest->launch_count, manifest->launch_count ? "launches" : "NULL");
}

static void write_enqueue(const struct writer *w) {
    const struct km_buffer *buffers = w->manifest->buffers;
    fprintf(w->stream,
            "\n// Does not wait. The last three arguments are as for clEnqueueNDRangeKernel().\n"
            "static inline cl_int %s_enqueue(\n    struct %s *self, cl_command_queue queue,\n",
            w->prefix, w->prefix);
    for (size_t i = 0; i < w->manifest->buffer_count; i++)
        if (buffers[i].role != KM_SCRATCH)
            fprintf(w->stream, "    cl_mem %s_buffer, // %s\n", w->names.items[i], km_role_names[buffers[i].role]);
    fputs("    cl_uint wait_count, const cl_event *wait_list, cl_event *done) {\n    cl_mem buffers[] = {", w->stream);
    for (size_t i = 0; i < w->manifest->buffer_count; i++)
        fprintf(w->stream, buffers[i].role == KM_SCRATCH ? "%sNULL" : "%s%s_buffer", i ? ", " : "", w->names.items[i]);
    fputs(
        "};\n    return kernmint_launcher_enqueue(&self->launcher, queue, buffers, wait_count, wait_list, done);\n}\n",
        w->stream);
}

static char *launcher_of(const struct km_manifest *manifest, const char *prefix) {
    char *text = nullptr;
    size_t size = 0;
    struct writer writer = {must(open_memstream(&text, &size)), manifest, prefix, {0}};
    for (size_t i = 0; i < manifest->buffer_count; i++) {
        strings_add(&writer.names, manifest->buffers[i].name);
        make_identifier(writer.names.items[i]);
    }
    fputs(launcher_text, writer.stream);
    write_byte_counts(&writer);
    fprintf(writer.stream, "\nstruct %s {\n    struct kernmint_launcher launcher;\n};\n", prefix);
    write_build(&writer);
    write_enqueue(&writer);
    fprintf(writer.stream,
            "\nstatic inline void %s_release(struct %s *self) {\n    kernmint_launcher_release(&self->launcher);\n}\n",
            prefix, prefix);
    strings_free(&writer.names);
    return text_of_stream(writer.stream, &text);
}

char *launcher_header(const struct generated_kernel *kernel) {
    struct km_manifest manifest;
    struct km_error error;
    if (!km_manifest_parse(kernel->manifest, strlen(kernel->manifest), &manifest, &error)) {
        complain(STATUS_BAD_INPUT, "%s: %s", kernel->name, error.message);
        return nullptr;
    }
    char *prefix = embed_prefix(kernel), *launcher = launcher_of(&manifest, prefix),
         *header = embed_c(kernel, launcher);
    free(launcher);
    free(prefix);
    km_manifest_free(&manifest);
    return header;
}
