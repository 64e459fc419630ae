/* JSON files as users save them, and the few json-c chores that every format needs. */
#pragma once

#include <glib.h>
#include <json.h>
#include <stdbool.h>

/* The memory that reading a file may take, as estimated before it is parsed. */
#define JSON_FILE_MAX_COST (1 << 30)
#define JSON_FILE_MAX_DEPTH 64

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

/* Reads one JSON object or array, plain or gzipped, in UTF-8. A byte order mark, CRLF, and bare
 * NaN, Infinity, nan and inf are accepted. NULL with a usage error of the form "PATH:LINE:COLUMN:
 * cause". */
json_object *json_file_read(const char *path, GError **error);

/* Indented JSON and a final newline. Free with g_free. */
char *json_to_indented_text(json_object *root);

/* A number that prints in the fewest digits that read back the same, in any locale; NULL, which
 * json-c writes as null, if it is not finite. */
json_object *json_number_new(double value);
/* NAN if the value is not a number. */
double json_number_value(json_object *value);

/* Borrowed members of an object: NULL, or NAN, if the object is NULL or the member is absent or
 * of another type. */
json_object *json_member(json_object *object, const char *key, json_type type);
const char *json_member_text(json_object *object, const char *key);
double json_member_number(json_object *object, const char *key);
/* "" or false in those cases. */
const char *json_member_text_or_empty(json_object *object, const char *key);
bool json_member_flag(json_object *object, const char *key);
/* 0 if it is not an array. */
size_t json_length(json_object *array);

/* Bytes that are not UTF-8, as in the names of files and commands, become U+FFFD. */
json_object *json_text_new(const char *text);
/* An array of such texts. */
json_object *json_texts_new(const GPtrArray *texts);

/* Each returns what it added, borrowed: `child`, or a new object at the end of the array. */
json_object *json_add_child(json_object *object, const char *key, json_object *child);
json_object *json_add_item(json_object *array);
void json_add_flag(json_object *object, const char *key, bool value);
/* Each adds nothing if text is NULL, or value is not finite. */
void json_add_text(json_object *object, const char *key, const char *text);
void json_add_number(json_object *object, const char *key, double value);
