/* Memory straight from the system, for our own inputs and tables: it neither counts as allocator
 * calls nor shapes the heap under test. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Zeroed; NULL on failure. Resident memory is faulted in now, and so never shows as later growth of
 * the RSS. The rest costs nothing until it is touched. */
void *off_heap_map(size_t bytes, bool resident);
/* NULL is ignored. */
void off_heap_unmap(void *memory, size_t bytes);

/* A growing array of bytes. All zeros is an empty one. `data` is page-aligned, and moves when the
 * buffer grows. */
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
