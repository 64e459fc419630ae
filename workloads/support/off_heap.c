#include "off_heap.h"

#include <stdint.h>
#include <sys/mman.h>

#define FIRST_CAPACITY ((size_t)1 << 16)

void *off_heap_map(size_t bytes, bool resident) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (resident ? MAP_POPULATE : MAP_NORESERVE);
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void off_heap_unmap(void *memory, size_t bytes) {
    if (memory != NULL)
        munmap(memory, bytes);
}

bool mapped_buffer_reserve(mapped_buffer *buffer, size_t extra) {
    if (extra > SIZE_MAX / 4 - buffer->size)
        return false;
    size_t capacity = buffer->data == NULL ? FIRST_CAPACITY : buffer->capacity;
    while (capacity - buffer->size < extra)
        capacity *= 2;
    if (capacity == buffer->capacity)
        return true;

    void *data = buffer->data == NULL
                     ? off_heap_map(capacity, false)
                     : mremap(buffer->data, buffer->capacity, capacity, MREMAP_MAYMOVE);
    if (data == NULL || data == MAP_FAILED)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void mapped_buffer_release(mapped_buffer *buffer) {
    off_heap_unmap(buffer->data, buffer->capacity);
    *buffer = (mapped_buffer){0};
}
