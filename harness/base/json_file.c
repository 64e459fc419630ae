#include "json_file.h"

#include "errors.h"
#include "output_file.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

/* Ends in a NUL. It is no GString, since those abort when memory runs out. */
typedef struct {
    char *str;
    size_t len, room;
} file_text;

static void file_text_clear(file_text *text) {
    g_free(text->str);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(file_text, file_text_clear)

static bool refuse_for_memory(const char *path, GError **error) {
    return fail_input(error, "%s: out of memory while reading it", path);
}

static bool reserve(file_text *text, size_t length, const char *path, GError **error) {
    if (length < text->room)
        return true;
    size_t room = MAX(length + 1, text->room + text->room / 2);
    char *larger = g_try_realloc(text->str, room);
    if (larger == NULL)
        return refuse_for_memory(path, error);
    text->str = larger;
    text->room = room;
    return true;
}

static bool check_size(size_t bytes, const char *path, GError **error) {
    return bytes <= JSON_FILE_MAX_BYTES || fail_input(error, "%s: larger than the limit of %d MiB",
                                                      path, JSON_FILE_MAX_BYTES >> 20);
}

/* In pieces, so that a pipe works and one that never ends is refused. */
static bool read_pieces(gzFile file, const char *path, file_text *text, GError **error) {
    enum { PIECE_BYTES = 1 << 16 };
    for (int length = 1; length > 0; text->len += (size_t)MAX(length, 0)) {
        if (!check_size(text->len, path, error) ||
            !reserve(text, text->len + PIECE_BYTES, path, error))
            return false;
        length = gzread(file, text->str + text->len, PIECE_BYTES);
    }
    text->str[text->len] = '\0';
    int cause = errno, status = Z_OK;
    gzerror(file, &status);
    if (status == Z_ERRNO)
        return fail_input(error, "cannot read '%s': %s", path, g_strerror(cause));
    if (status == Z_MEM_ERROR)
        return refuse_for_memory(path, error);
    return status == Z_OK || fail_input(error, "%s: the gzip data is %s", path,
                                        status == Z_BUF_ERROR ? "truncated" : "damaged");
}

/* zlib passes a file that is not gzipped through as it is. */
static bool read_bytes(const char *path, file_text *text, GError **error) {
    struct stat status = {0};
    stat(path, &status);
    if (!check_size((size_t)status.st_size, path, error))
        return false;
    gzFile file = gzopen(path, "rbe");
    if (file == NULL)
        return fail_input(error, "cannot read '%s': %s", path, g_strerror(errno));
    bool read = read_pieces(file, path, text, error);
    gzclose(file);
    return read;
}

/* Leaves UTF-8 without a byte order mark. PowerShell's redirection writes UTF-16. */
static bool decode(file_text *text, const char *path, GError **error) {
    if (g_str_has_prefix(text->str, "\xff\xfe") || g_str_has_prefix(text->str, "\xfe\xff")) {
        gsize length = 0;
        char *utf8 =
            g_convert(text->str, (gssize)text->len, "UTF-8", "UTF-16", NULL, &length, NULL);
        if (utf8 == NULL)
            return fail_input(error, "%s: starts as UTF-16 but is not; save it as UTF-8", path);
        g_free(text->str);
        *text = (file_text){utf8, length, length + 1};
    }
    if (g_str_has_prefix(text->str, "\xef\xbb\xbf")) {
        text->len -= 3;
        memmove(text->str, text->str + 3, text->len + 1);
    }
    return true;
}

/* Older releases of Google Benchmark write a counter as printf does, and json-c takes none of inf,
 * -inf and -nan. Each becomes a NaN of the same length, so that positions stay true. */
static void respell_non_finite(file_text *text) {
    bool quoted = false;
    for (char *at = text->str; *at != '\0'; at++) {
        if (quoted && *at == '\\' && at[1] != '\0')
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (!quoted && at > text->str && strchr(":,[- \t\r\n", at[-1]) != NULL &&
                 (strncmp(at, "inf", 3) == 0 || g_ascii_strncasecmp(at, "nan", 3) == 0) &&
                 !g_ascii_isalpha(at[3])) {
            at[0] = at[2] = 'N';
            at[1] = 'a';
            if (at[-1] == '-')
                at[-1] = ' ';
        }
    }
}

static json_object *refuse_at(const char *path, const file_text *text, size_t offset,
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

#define BENCHMARK_OUT "have Google Benchmark write the file itself, with --benchmark_out=FILE"

/* What redirecting a benchmark's output gives: its own JSON or table, among other text. */
static bool is_benchmark_output(const file_text *text) {
    return strstr(text->str, "\"cpu_time\"") != NULL || strstr(text->str, " Iterations") != NULL;
}

static json_object *parse(const file_text *text, const char *path, GError **error) {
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
        return refuse_at(path, text, start,
                         is_benchmark_output(text)
                             ? "text before or in place of the JSON; " BENCHMARK_OUT
                             : "not JSON: expected '{' or '['",
                         error);

    json_tokener *tokener = json_tokener_new_ex(JSON_FILE_MAX_DEPTH);
    errno = 0;
    g_autoptr(json_object) root = json_tokener_parse_ex(tokener, text->str, (int)text->len);
    bool starved = errno == ENOMEM;
    enum json_tokener_error status = json_tokener_get_error(tokener);
    size_t offset = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);

    /* json-c reports no error for it, and may return what it had so far. */
    if (starved && (root == NULL || offset + strspn(text->str + offset, blank) < text->len)) {
        g_clear_pointer(&root, json_object_put);
        refuse_for_memory(path, error);
        return NULL;
    }
    if (status == json_tokener_continue)
        return refuse_at(path, text, text->len, "the JSON ends early; the file is truncated",
                         error);
    if (status == json_tokener_error_depth)
        return refuse_at(path, text, offset,
                         "nested past the limit of " G_STRINGIFY(JSON_FILE_MAX_DEPTH) " levels",
                         error);
    if (root == NULL) {
        g_autofree char *cause = g_strconcat("not valid JSON: ", json_tokener_error_desc(status),
                                             strstr(text->str, "\"cpu_time\"") != NULL
                                                 ? "; if other text got in, " BENCHMARK_OUT
                                                 : NULL,
                                             NULL);
        return refuse_at(path, text, offset, cause, error);
    }
    offset += strspn(text->str + offset, blank);
    if (offset < text->len)
        return refuse_at(path, text, offset, "more text after the end of the JSON", error);
    return g_steal_pointer(&root);
}

json_object *json_file_read(const char *path, GError **error) {
    g_auto(file_text) text = {0};
    if (!read_bytes(path, &text, error) || !decode(&text, path, error))
        return NULL;
    respell_non_finite(&text);
    return parse(&text, path, error);
}

char *json_to_indented_text(json_object *root) {
    int flags = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    GString *text = g_string_new(NULL);
    /* json-c escapes only the controls of ASCII, and a terminal obeys U+0080 to U+009F as well. */
    for (const guchar *at = (const guchar *)json_object_to_json_string_ext(root, flags);
         *at != '\0'; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] <= 0x9f)
            g_string_append_printf(text, "\\u%04x", *++at);
        else
            g_string_append_c(text, (char)*at);
    }
    return g_string_free(g_string_append_c(text, '\n'), false);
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

const char *json_member_text_or_empty(json_object *object, const char *key) {
    const char *text = json_member_text(object, key);
    return text != NULL ? text : "";
}

bool json_member_flag(json_object *object, const char *key) {
    return json_object_get_boolean(json_member(object, key, json_type_boolean));
}

size_t json_length(json_object *array) {
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

json_object *json_text_new(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_object_new_string(valid);
}

json_object *json_texts_new(const GPtrArray *texts) {
    json_object *array = json_object_new_array();
    for (guint i = 0; i < texts->len; i++)
        json_object_array_add(array, json_text_new(texts->pdata[i]));
    return array;
}

void json_add_flag(json_object *object, const char *key, bool value) {
    json_object_object_add(object, key, json_object_new_boolean(value));
}

void json_add_text(json_object *object, const char *key, const char *text) {
    if (text != NULL)
        json_object_object_add(object, key, json_text_new(text));
}

void json_add_number(json_object *object, const char *key, double value) {
    if (isfinite(value))
        json_object_object_add(object, key, json_number_new(value));
}
