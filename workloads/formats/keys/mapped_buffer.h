/* A growing array of bytes in its own mapping, so that input never touches the heap under test. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* All zeros is an empty buffer. `data` is page-aligned, and moves when the buffer grows. */
typedef struct {
    unsigned char *data;
    size_t size, capacity;
} mapped_buffer;

/* Makes room for `extra` bytes past `size`. False, with nothing changed, if memory runs out. */
bool mapped_buffer_reserve(mapped_buffer *buffer, size_t extra);
void mapped_buffer_release(mapped_buffer *buffer);

static inline bool mapped_buffer_append(mapped_buffer *buffer, const void *bytes, size_t count) {
    if (buffer->capacity - buffer->size <= count && !mapped_buffer_reserve(buffer, count))
        return false;
    memcpy(buffer->data + buffer->size, bytes, count);
    buffer->size += count;
    return true;
}
