#include "json_file.h"

#include "errors.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <zlib.h>

/* About what json-c allocates for these bytes, and the text itself takes. */
static size_t cost_of(const char *bytes, int length) {
    size_t cost = 4 * (size_t)length;
    for (int i = 0; i < length; i++)
        cost += bytes[i] == '{' ? 800 : bytes[i] == '[' ? 150 : bytes[i] == ',' ? 100 : 0;
    return cost;
}

/* zlib passes a file that is not gzipped through as it is. */
static bool read_text(const char *path, GString *text, GError **error) {
    gzFile file = gzopen(path, "rbe");
    if (file == NULL)
        return fail_input(error, "cannot read '%s': %s", path, g_strerror(errno));
    char piece[1 << 16];
    size_t cost = 0;
    for (int length; cost <= JSON_FILE_MAX_COST && (length = gzread(file, piece, sizeof piece)) > 0;
         cost += cost_of(piece, length))
        g_string_append_len(text, piece, length);
    int cause = errno, status = Z_OK;
    gzerror(file, &status);
    gzclose(file);
    if (cost > JSON_FILE_MAX_COST)
        return fail_input(error,
                          "%s: too large: reading it would pass the limit of %d MiB of memory",
                          path, JSON_FILE_MAX_COST >> 20);
    if (status == Z_ERRNO)
        return fail_input(error, "cannot read '%s': %s", path, g_strerror(cause));
    return status == Z_OK || fail_input(error, "%s: the gzip data is truncated or damaged", path);
}

static json_object *refuse_at(const char *path, const char *text, const char *at, const char *cause,
                              GError **error) {
    size_t line = 1, column = 1;
    for (const char *each = text; each < at; each++) {
        line += *each == '\n';
        column = *each == '\n' ? 1 : column + ((*each & 0xc0) != 0x80);
    }
    /* Redirecting a benchmark's output gives its JSON or its table among other text. */
    bool is_benchmark = strstr(text, "\"cpu_time\"") != NULL || strstr(text, " Iterations") != NULL;
    (void)fail_input(error, "%s:%zu:%zu: %s%s", path, line, column, cause,
                     is_benchmark ? "; have Google Benchmark write the file itself, with "
                                    "--benchmark_out=FILE"
                                  : "");
    return NULL;
}

static json_object *parse(const char *text, const char *path, GError **error) {
    json_tokener *tokener = json_tokener_new_ex(JSON_FILE_MAX_DEPTH);
    errno = 0;
    g_autoptr(json_object) root = json_tokener_parse_ex(tokener, text, (int)strlen(text));
    /* json-c reports no error for that, and may return what it had so far. */
    bool starved = errno == ENOMEM;
    enum json_tokener_error status = json_tokener_get_error(tokener);
    const char *end = text + json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    bool is_whole =
        json_object_is_type(root, json_type_object) || json_object_is_type(root, json_type_array);
    if (is_whole && *end == '\0')
        return g_steal_pointer(&root);
    g_clear_pointer(&root, json_object_put);
    g_autofree char *invalid =
        g_strconcat("not valid JSON: ", json_tokener_error_desc(status), NULL);
    const char *cause =
        status == json_tokener_success ? "expected one JSON object and no more" : invalid;
    if (status == json_tokener_continue)
        cause = "the JSON ends early; the file is empty or truncated";
    if (status == json_tokener_error_depth)
        cause = "nested past the limit of " G_STRINGIFY(JSON_FILE_MAX_DEPTH) " levels";
    return refuse_at(path, text, end, starved ? "out of memory" : cause, error);
}

/* Google Benchmark writes a counter as printf does, and json-c takes none of inf, -inf and -nan. */
static void respell_non_finite(char *text) {
    bool quoted = false;
    for (char *at = text; *at != '\0'; at++) {
        if (quoted && *at == '\\' && at[1] != '\0')
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (!quoted && at > text &&
                 (strncmp(at, "inf", 3) == 0 || strncmp(at, "nan", 3) == 0) &&
                 !g_ascii_isalpha(at[-1]) && !g_ascii_isalpha(at[3])) {
            at[0] = at[2] = 'N';
            at[1] = 'a';
            if (at[-1] == '-')
                at[-1] = ' ';
        }
    }
}

json_object *json_file_read(const char *path, GError **error) {
    static const char mark[] = "\xef\xbb\xbf";
    g_autoptr(GString) text = g_string_new(NULL);
    const char *end = NULL;
    if (!read_text(path, text, error))
        return NULL;
    if (!g_utf8_validate_len(text->str, text->len, &end))
        return refuse_at(path, text->str, end, "not UTF-8 text; save it as UTF-8", error);
    respell_non_finite(text->str);
    return parse(text->str + (g_str_has_prefix(text->str, mark) ? strlen(mark) : 0), path, error);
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

json_object *json_add_child(json_object *object, const char *key, json_object *child) {
    json_object_object_add(object, key, child);
    return child;
}

json_object *json_add_item(json_object *array) {
    json_object *item = json_object_new_object();
    json_object_array_add(array, item);
    return item;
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
