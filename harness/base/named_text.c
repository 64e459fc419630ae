#include "named_text.h"

#include <string.h>

static void named_text_free(gpointer data) {
    named_text *entry = data;
    g_free(entry->name);
    g_free(entry->text);
    g_free(entry);
}

GPtrArray *named_texts_new(void) {
    return g_ptr_array_new_with_free_func(named_text_free);
}

void named_texts_add(GPtrArray *list, const char *name, const char *text) {
    named_text entry = {g_strdup(name), g_strdup(text)};
    g_ptr_array_add(list, g_memdup2(&entry, sizeof entry));
}

const named_text *named_texts_find(const GPtrArray *list, const char *name) {
    for (guint i = 0; i < list->len; i++)
        if (strcmp(((const named_text *)list->pdata[i])->name, name) == 0)
            return list->pdata[i];
    return NULL;
}

const char *named_texts_last(const GPtrArray *list, const char *name) {
    for (guint i = list->len; i-- > 0;)
        if (strcmp(named_text_at(list, i)->name, name) == 0)
            return named_text_at(list, i)->text;
    return NULL;
}
