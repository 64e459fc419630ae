/* Ordered lists of names, each with a text. */
#pragma once

#include <glib.h>

typedef struct named_text {
    char *name;
    char *text;
} named_text;

/* An array that owns its named_text, and a way to add to it that copies both strings. */
GPtrArray *named_texts_new(void);
void named_texts_add(GPtrArray *list, const char *name, const char *text);
/* The first of that name; NULL if absent. */
const named_text *named_texts_find(const GPtrArray *list, const char *name);
/* The text of the last of that name; NULL if absent. */
const char *named_texts_last(const GPtrArray *list, const char *name);

static inline const named_text *named_text_at(const GPtrArray *list, guint index) {
    return g_ptr_array_index(list, index);
}
