#include "scratch.h"

#include "failure.h"
#include "off_heap.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* A mapping begins with its own size, padded to a cache line. */
enum { HEADER_BYTES = 64 };

void *wl_scratch_new(wl_context *context, size_t count, size_t item_size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if (item_size != 0 && count > SIZE_MAX / 2 / item_size) {
        wl_fail(context, "an array of %zu items is too large", count);
        return NULL;
    }
    size_t bytes = (HEADER_BYTES + count * item_size + page - 1) / page * page;
    size_t *mapping = off_heap_map(bytes, true);
    if (mapping == NULL) {
        wl_fail(context, "cannot map %zu bytes: %s", bytes, strerror(errno));
        return NULL;
    }
    *mapping = bytes;
    context->scratch_bytes += bytes;
    return (char *)mapping + HEADER_BYTES;
}

void wl_scratch_free(wl_context *context, void *items) {
    if (items == NULL)
        return;
    size_t *mapping = (size_t *)((char *)items - HEADER_BYTES);
    /* The runner restarts the count after `load`, whose arrays are part of the baseline. */
    context->scratch_bytes -= *mapping < context->scratch_bytes ? *mapping : context->scratch_bytes;
    off_heap_unmap(mapping, *mapping);
}

size_t wl_scaled(const wl_context *context, size_t count) {
    double scaled = (double)count * context->scale + 0.5;
    return scaled < 1 ? 1 : (size_t)scaled;
}
