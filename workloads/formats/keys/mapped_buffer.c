#include "mapped_buffer.h"

#include <stdint.h>
#include <sys/mman.h>

#define FIRST_CAPACITY ((size_t)1 << 16)

bool mapped_buffer_reserve(mapped_buffer *buffer, size_t extra) {
    if (extra > SIZE_MAX / 4 - buffer->size)
        return false;
    size_t capacity = buffer->data == NULL ? FIRST_CAPACITY : buffer->capacity;
    while (capacity - buffer->size < extra)
        capacity *= 2;
    if (capacity == buffer->capacity)
        return true;

    void *data =
        buffer->data == NULL
            ? mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
            : mremap(buffer->data, buffer->capacity, capacity, MREMAP_MAYMOVE);
    if (data == MAP_FAILED)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void mapped_buffer_release(mapped_buffer *buffer) {
    if (buffer->data != NULL)
        munmap(buffer->data, buffer->capacity);
    *buffer = (mapped_buffer){0};
}
