#include "cli/report.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/colour.h"
#include "generator/files.h"

static const char *const verdict_names[] = {"pass", "fail", "skip"};

static int count_passes(const struct km_buffer *buffer) {
    return km_is_read(buffer) + km_is_written(buffer);
}

double bytes_moved(const struct km_manifest *manifest) {
    double bytes = 0;
    for (const struct km_buffer *buffer = manifest->buffers; buffer < manifest->buffers + manifest->buffer_count;
         buffer++)
        bytes += (double)buffer->shape.count * km_types[buffer->type].size * count_passes(buffer);
    return bytes;
}

static double buffer_bytes_moved(const struct km_manifest *manifest) {
    double bytes = 0;
    for (size_t i = 0; i < manifest->buffer_count; i++)
        bytes += (double)manifest->buffers[i].bytes * count_passes(&manifest->buffers[i]);
    return bytes;
}

static double per_nanosecond(double amount, const struct result *result) {
    return result->outcome.microseconds > 0 ? amount / result->outcome.microseconds / 1e3 : 0;
}

double result_gflops(const struct result *result) {
    return per_nanosecond(result->candidate.manifest.operations, result);
}

double result_gbps(const struct result *result) {
    return per_nanosecond(bytes_moved(&result->candidate.manifest), result);
}

// Text from drivers and manifests may hold anything, terminal escapes and broken UTF-8 included.
static char tamed(char c) {
    return (char)(c == '\n' || (c >= ' ' && c <= '~') ? c : c == '\t' ? ' ' : '?');
}

static void print_indented(const char *text) {
    for (; *text; text++)
        *text == '\n' ? fputs("\n      ", stdout) : putchar((unsigned char)*text < ' ' ? tamed(*text) : *text);
}

void print_text_result(const struct result *result) {
    const struct generated_kernel *kernel = &result->candidate.kernel;
    static const enum colour colours[] = {[PASS] = GREEN, [FAIL] = RED, [SKIP] = YELLOW};
    print_in(colours[result->verdict], stdout, "%s", result->verdict == FAIL ? "FAIL" : verdict_names[result->verdict]);
    printf("  %s  %s ", kernel->name, kernel->target);
    print_indented(kernel->variant);
    if (result->verdict != PASS) {
        fputs(result->verdict == FAIL ? "\n      " : ": ", stdout);
        print_indented(result->reason);
    }
    putchar('\n');
}

json_t *json_text(const char *text) {
    json_t *json = json_string(text);
    if (json)
        return json;
    char *copy = must(strdup(text));
    for (char *c = copy; *c; c++)
        *c = tamed(*c);
    json = must(json_string(copy));
    free(copy);
    return json;
}

void print_json_line(json_t *object) {
    json_dumpf(must(object), stdout, JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(object);
}

json_t *result_json(const struct result *result) {
    const struct generated_kernel *kernel = &result->candidate.kernel;
    return json_pack("{s:s, s:o, s:s, s:o, s:s, s:o, s:o*}", "name", kernel->name, "problem",
                     json_text(kernel->problem), "target", kernel->target, "variant", json_text(kernel->variant),
                     "status", verdict_names[result->verdict], "reason", json_text(result->reason), "device",
                     result->device ? json_text(result->device->name) : nullptr);
}

void print_json_result(const struct result *result, bool timed) {
    const struct km_manifest *manifest = &result->candidate.manifest;
    json_t *object = result_json(result);
    if (timed && result->verdict == PASS)
        json_object_update_new(
            object, json_pack("{s:f, s:f, s:f, s:f, s:f, s:f, s:I, s:O*, s:O}", "time_us", result->outcome.microseconds,
                              "gflops", result_gflops(result), "gbps", result_gbps(result), "operations",
                              manifest->operations, "bytes", bytes_moved(manifest), "buffer_bytes",
                              buffer_bytes_moved(manifest), "launches", (json_int_t)manifest->launch_count, "params",
                              json_object_get(manifest->json, "params"), "resolved", manifest->resolved));
    print_json_line(object);
}

void print_escaped(FILE *stream, const char *text, size_t length) {
    json_t *valid = json_text(text);
    text = json_string_value(valid);
    for (size_t i = 0; i < length && text[i]; i++) {
        if (strchr("<>&\"", text[i]))
            fprintf(stream, "&#%d;", text[i]);
        else
            fputc(text[i] & 0x80 ? text[i] : tamed(text[i]), stream);
    }
    json_decref(valid);
}

void print_junit_result(FILE *stream, const struct result *result) {
    const struct generated_kernel *kernel = &result->candidate.kernel;
    const char *element = result->verdict == FAIL ? "failure" : "skipped";
    fprintf(stream, "  <testcase classname=\"%s\" name=\"%s\"", kernel->target, kernel->name);
    if (result->verdict == PASS) {
        fputs("/>\n", stream);
        return;
    }
    fprintf(stream, ">\n    <%s message=\"", element);
    print_escaped(stream, result->reason, strcspn(result->reason, "\n"));
    fputs("\">", stream);
    print_escaped(stream, result->reason, SIZE_MAX);
    fprintf(stream, "</%s>\n  </testcase>\n", element);
}

static enum status cannot_write(const char *path) {
    return complain(STATUS_UNAVAILABLE, "kernmint: cannot write %s: %s", path, strerror(errno));
}

// A report starts with '<'. Anything else may be an input, as in `--junit specs/*.lua`.
static bool holds_other_text(const char *path) {
    struct stat about;
    FILE *file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "re") : nullptr;
    if (!file)
        return false;
    const int first = fgetc(file);
    fclose(file);
    return first != EOF && first != '<';
}

enum status check_report_path(const char *option, const char *path) {
    if (holds_other_text(path))
        return complain(STATUS_BAD_INPUT, "kernmint: %s would overwrite %s, which is no report; give it another file",
                        option, path);
    char *folder = path_folder(path);
    const bool is_writable = access(path, W_OK) == 0 || (errno == ENOENT && access(folder, W_OK) == 0);
    const enum status status = is_writable ? STATUS_OK : cannot_write(path);
    free(folder);
    return status;
}

bool write_report(const char *path, const char *text) {
    FILE *file = fopen(path, "we");
    const bool is_written = file && fputs(text, file) >= 0;
    return (file && fclose(file) == 0 && is_written) || !cannot_write(path);
}

enum status complain_of_no_device(const char *text, const struct km_devices *devices) {
    if (!devices->count)
        return complain(STATUS_UNAVAILABLE, "kernmint: no OpenCL device found; install a driver, such as PoCL");
    return complain(STATUS_UNAVAILABLE, "kernmint: no device has '%s' in its name; `kernmint devices` lists them",
                    text);
}
