#include "json_file.h"

#include "errors.h"
#include "output_file.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* In pieces, so that a pipe works and one that never ends is refused. */
static GString *read_bytes(const char *path, GError **error) {
    FILE *file = fopen(path, "rbe");
    if (file == NULL) {
        (void)fail_input(error, "cannot read '%s': %s", path, g_strerror(errno));
        return NULL;
    }
    struct stat status;
    bool too_large = fstat(fileno(file), &status) == 0 && status.st_size > JSON_FILE_MAX_BYTES;
    g_autoptr(GString) bytes = g_string_new(NULL);
    char piece[1 << 16];
    while (!too_large && !feof(file) && !ferror(file)) {
        g_string_append_len(bytes, piece, (gssize)fread(piece, 1, sizeof piece, file));
        too_large = bytes->len > JSON_FILE_MAX_BYTES;
    }
    int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (cause != 0)
        (void)fail_input(error, "cannot read '%s': %s", path, g_strerror(cause));
    else if (too_large)
        (void)fail_input(error, "%s: larger than the limit of %d MiB", path,
                         JSON_FILE_MAX_BYTES >> 20);
    else
        return g_steal_pointer(&bytes);
    return NULL;
}

/* Leaves UTF-8 without a byte order mark. PowerShell's redirection writes UTF-16. */
static bool decode(GString *bytes, const char *path, GError **error) {
    if (g_str_has_prefix(bytes->str, "\xff\xfe") || g_str_has_prefix(bytes->str, "\xfe\xff")) {
        gsize length = 0;
        g_autofree char *text =
            g_convert(bytes->str, (gssize)bytes->len, "UTF-8", "UTF-16", NULL, &length, NULL);
        if (text == NULL)
            return fail_input(error, "%s: starts as UTF-16 but is not; save it as UTF-8", path);
        g_string_append_len(g_string_truncate(bytes, 0), text, (gssize)length);
    }
    if (g_str_has_prefix(bytes->str, "\xef\xbb\xbf"))
        g_string_erase(bytes, 0, 3);
    return true;
}

static json_object *refuse_at(const char *path, const GString *text, size_t offset,
                              const char *cause, GError **error) {
    size_t line = 1, column = 1;
    for (size_t i = 0; i < MIN(offset, text->len); i++) {
        char c = text->str[i];
        if (c == '\n' || (c == '\r' && text->str[i + 1] != '\n')) {
            line++;
            column = 1;
        } else if ((c & 0xc0) != 0x80) {
            column++;
        }
    }
    (void)fail_input(error, "%s:%zu:%zu: %s", path, line, column, cause);
    return NULL;
}

static json_object *parse(const GString *text, const char *path, GError **error) {
    const char *end = NULL;
    if (!g_utf8_validate_len(text->str, text->len, &end))
        return refuse_at(path, text, (size_t)(end - text->str),
                         *end == '\0' ? "a NUL byte, so this is not UTF-8 JSON" : "not UTF-8 text",
                         error);
    static const char blank[] = " \t\r\n";
    size_t start = strspn(text->str, blank);
    if (start == text->len)
        return refuse_at(path, text, 0, "the file is empty", error);
    if (text->str[start] != '{' && text->str[start] != '[')
        return refuse_at(path, text, start, "not JSON: expected '{' or '['", error);

    json_tokener *tokener = json_tokener_new_ex(JSON_FILE_MAX_DEPTH);
    g_autoptr(json_object) root = json_tokener_parse_ex(tokener, text->str, (int)text->len);
    enum json_tokener_error status = json_tokener_get_error(tokener);
    size_t offset = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);

    if (status == json_tokener_continue)
        return refuse_at(path, text, text->len, "the JSON ends early; the file is truncated",
                         error);
    if (status == json_tokener_error_depth)
        return refuse_at(path, text, offset,
                         "nested past the limit of " G_STRINGIFY(JSON_FILE_MAX_DEPTH) " levels",
                         error);
    if (root == NULL) {
        g_autofree char *cause =
            g_strconcat("not valid JSON: ", json_tokener_error_desc(status), NULL);
        return refuse_at(path, text, offset, cause, error);
    }
    offset += strspn(text->str + offset, blank);
    if (offset < text->len)
        return refuse_at(path, text, offset, "more text after the end of the JSON", error);
    return g_steal_pointer(&root);
}

json_object *json_file_read(const char *path, GError **error) {
    g_autoptr(GString) text = read_bytes(path, error);
    if (text == NULL || !decode(text, path, error))
        return NULL;
    return parse(text, path, error);
}

char *json_to_indented_text(json_object *root) {
    int flags = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    return g_strconcat(json_object_to_json_string_ext(root, flags), "\n", NULL);
}

bool json_file_write(json_object *root, const char *path, GError **error) {
    g_autofree char *text = json_to_indented_text(root);
    return output_write(path, text, -1, error);
}

json_object *json_number_new(double value) {
    if (!isfinite(value))
        return NULL;
    if (value == floor(value) && fabs(value) <= 0x1p53)
        return json_object_new_int64((int64_t)value);
    static const char *const patterns[] = {"%.15g", "%.16g", "%.17g"};
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, patterns[i], value), NULL) == value)
            break;
    return json_object_new_double_s(value, text);
}

double json_number_value(json_object *value) {
    bool is_number =
        json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int);
    return is_number ? json_object_get_double(value) : NAN;
}

json_object *json_member(json_object *object, const char *key, json_type type) {
    json_object *member = json_object_object_get(object, key);
    return json_object_is_type(member, type) ? member : NULL;
}

const char *json_member_text(json_object *object, const char *key) {
    return json_object_get_string(json_member(object, key, json_type_string));
}

double json_member_number(json_object *object, const char *key) {
    return json_number_value(json_object_object_get(object, key));
}

void json_add_text(json_object *object, const char *key, const char *text) {
    if (text != NULL)
        json_object_object_add(object, key, json_object_new_string(text));
}

void json_add_number(json_object *object, const char *key, double value) {
    if (isfinite(value))
        json_object_object_add(object, key, json_number_new(value));
}
