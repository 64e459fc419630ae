/* A growing UTF-8 buffer, which repr writes to. Its memory comes from the runtime. */
#pragma once

#include <oc/layout.h>
#include <oc/status.h>

OC_BEGIN_DECLS

/* Start from {0}. After a successful append, `data` ends with a NUL at `length`. */
typedef struct oc_text {
    char *data;
    size_t length;
    size_t capacity;
    /* The containers being printed, innermost first. */
    struct oc_repr_frame *open_containers;
} oc_text;

/* Each fails only with OC_NO_MEMORY. */
OC_CHECKED oc_status oc_text_append(oc_runtime *rt, oc_text *text, const char *bytes, size_t count);
OC_CHECKED oc_status oc_text_append_string(oc_runtime *rt, oc_text *text, const char *string);

/* Makes room for `count` more bytes and a NUL. Write at data + length, then call oc_text_resize. */
OC_CHECKED oc_status oc_text_reserve(oc_runtime *rt, oc_text *text, size_t count);

/* Sets the length, within what is written or reserved. */
void oc_text_resize(oc_text *text, size_t length);

/* Frees the buffer and leaves the text empty. */
void oc_text_release(oc_runtime *rt, oc_text *text);

OC_END_DECLS
