// A file starts with a magic string, a version, a length, and that much text: a Python dictionary.
#include <ctype.h>
#include <stdckdint.h>

#include "runtime/npy.h"

#define reject(error, ...) km_fail(error, KM_BAD_INPUT, __VA_ARGS__)

enum { MAGIC_SIZE = 6, LENGTH_AT = 8, WORD_SIZE = 24 };

struct text {
    const uint8_t *at, *end;
};

static bool starts(const struct text *text, const char *word) {
    return (size_t)(text->end - text->at) >= strlen(word) && memcmp(text->at, word, strlen(word)) == 0;
}

static void skip_spaces(struct text *text) {
    while (text->at < text->end && isspace(*text->at))
        text->at++;
}

static bool take(struct text *text, const char *word) {
    skip_spaces(text);
    const bool found = starts(text, word);
    text->at += found ? strlen(word) : 0;
    return found;
}

static bool take_string(struct text *text, char word[WORD_SIZE]) {
    const char *quote = take(text, "'") ? "'" : take(text, "\"") ? "\"" : nullptr;
    int length = 0;
    while (quote && text->at < text->end && !starts(text, quote) && isgraph(*text->at) && length < WORD_SIZE - 1)
        word[length++] = (char)*text->at++;
    word[length] = '\0';
    return quote && take(text, quote);
}

static bool take_size(struct text *text, int64_t *size) {
    skip_spaces(text);
    const uint8_t *start = text->at;
    for (*size = 0; text->at < text->end && isdigit(*text->at); text->at++)
        if (ckd_mul(size, *size, 10) || ckd_add(size, *size, *text->at - '0'))
            return false;
    const bool has_digits = text->at > start;
    take(text, "L"); // Python 2's long integers
    return has_digits;
}

static bool take_shape(struct text *text, struct km_npy *npy) {
    if (!take(text, "("))
        return false;
    for (npy->rank = 0; !take(text, ")");) {
        if (npy->rank == KM_NPY_MAX_RANK || !take_size(text, &npy->dims[npy->rank++]))
            return false;
        if (!take(text, ","))
            return take(text, ")");
    }
    return true;
}

static bool read_type(const char *name, struct km_npy *npy, struct km_error *error) {
    static const char *const known[] = {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "V2"};
    const char *code = name + (*name && strchr("<>|=", *name));
    npy->is_big_endian = *name == '>';
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (strcmp(code, known[i]) == 0) {
            npy->kind = code[0];
            npy->size = code[1] - '0';
            return true;
        }
    }
    const char *what = *code == 'O' ? "pickled Python objects" : *code == 'c' ? "complex numbers" : "elements";
    return reject(error, "it holds %s of dtype '%s'; save booleans, integers or floats of up to 64 bits", what, name);
}

static bool read_dictionary(struct text *text, struct km_npy *npy, struct km_error *error) {
    char key[WORD_SIZE], type[WORD_SIZE] = "";
    bool has_order = false, has_shape = false, ok = take(text, "{");
    while (ok && !take(text, "}")) {
        ok = take_string(text, key) && take(text, ":");
        if (ok && strcmp(key, "descr") == 0 && take(text, "["))
            return reject(error, "it holds records with named fields; save one field");
        if (ok && strcmp(key, "descr") == 0) {
            ok = take_string(text, type);
        } else if (ok && strcmp(key, "fortran_order") == 0) {
            npy->is_fortran = take(text, "True");
            ok = has_order = npy->is_fortran || take(text, "False");
        } else {
            ok = has_shape = ok && strcmp(key, "shape") == 0 && take_shape(text, npy);
        }
        take(text, ",");
    }
    return ok && *type && has_order && has_shape
               ? read_type(type, npy, error)
               : reject(error, "its header is damaged: it must be a dictionary of descr, fortran_order and shape");
}

static bool check_length(const struct km_npy *npy, const struct text *data, struct km_error *error) {
    int64_t without_zeros = npy->size; // so that no partial product overflows either
    bool is_empty = false;
    for (int dim = 0; dim < npy->rank; dim++) {
        is_empty |= !npy->dims[dim];
        if (npy->dims[dim] && ckd_mul(&without_zeros, without_zeros, npy->dims[dim]))
            return reject(error, "its header is damaged: the shape is too large");
    }
    const long long wanted = is_empty ? 0 : without_zeros, found = data->end - data->at;
    if (found < wanted)
        return reject(error, "it is cut short: it has %lld of its %lld bytes of data", found, wanted);
    return found == wanted ||
           reject(error, "%lld more bytes follow its array; save each array in a file of its own", found - wanted);
}

bool km_npy_parse(const uint8_t *bytes, size_t size, struct km_npy *npy, struct km_error *error) {
    const struct text file = {bytes, bytes + size};
    *npy = (struct km_npy){};
    if (starts(&file, "PK"))
        return reject(error, "it is a zip archive, as from numpy.savez or torch.save; use numpy.save for each tensor");
    if (!starts(&file, "\x93NUMPY") || size < LENGTH_AT)
        return reject(error, "it is not a .npy file; write it with numpy.save");
    const int version = bytes[MAGIC_SIZE];
    if (version < 1 || version > 3)
        return reject(error, "it has version %d of the .npy format, and only 1 to 3 can be read", version);
    const size_t start = LENGTH_AT + (version == 1 ? 2 : 4);
    size_t length = 0;
    for (size_t i = start; i > LENGTH_AT && start <= size; i--)
        length = length << 8 | bytes[i - 1];
    if (start > size || length > size - start)
        return reject(error, "it is cut short within its header");
    npy->data = bytes + start + length;
    return read_dictionary(&(struct text){bytes + start, npy->data}, npy, error) &&
           check_length(npy, &(struct text){npy->data, file.end}, error);
}
