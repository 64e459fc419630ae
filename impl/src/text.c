/* The buffer that repr writes to. */
#include "memory.h"

#include <string.h>

oc_status oc_text_reserve(oc_runtime *rt, oc_text *text, size_t count) {
    if (count < text->capacity - text->length)
        return OC_OK;
    if (count >= OC_MAX_BYTES - text->length)
        return OC_NO_MEMORY;
    size_t needed = text->length + count + 1;
    size_t capacity = text->capacity == 0 ? 64 : 2 * text->capacity;
    if (capacity < needed)
        capacity = needed;
    char *data = oc_memory_resize(rt, text->data, capacity);
    if (data == NULL)
        return OC_NO_MEMORY;
    data[text->length] = '\0';
    text->data = data;
    text->capacity = capacity;
    return OC_OK;
}

void oc_text_resize(oc_text *text, size_t length) {
    text->length = length;
    if (text->data != NULL)
        text->data[length] = '\0';
}

oc_status oc_text_append(oc_runtime *rt, oc_text *text, const char *bytes, size_t count) {
    if (oc_text_reserve(rt, text, count) != OC_OK)
        return OC_NO_MEMORY;
    if (count > 0)
        memcpy(text->data + text->length, bytes, count);
    oc_text_resize(text, text->length + count);
    return OC_OK;
}

oc_status oc_text_append_string(oc_runtime *rt, oc_text *text, const char *string) {
    return oc_text_append(rt, text, string, strlen(string));
}

void oc_text_release(oc_runtime *rt, oc_text *text) {
    if (text->data != NULL)
        oc_memory_release(rt, text->data);
    *text = (oc_text){0};
}
