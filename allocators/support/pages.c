#include "pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

size_t oc_pages_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static uintptr_t lesser(uintptr_t a, uintptr_t b) {
    return a < b ? a : b;
}

size_t oc_pages_resident_bytes(const void *start, size_t size) {
    const size_t page = oc_pages_size();
    const uintptr_t end = (uintptr_t)start + size;
    size_t resident = 0;
    for (uintptr_t at = (uintptr_t)start; at < end;) {
        unsigned char in_core[512];
        uintptr_t first = at - at % page;
        uintptr_t batch_end = lesser(end, first + sizeof in_core * page);
        if (mincore((void *)first, batch_end - first, in_core) != 0)
            return SIZE_MAX;
        for (size_t i = 0; at < batch_end; i++) {
            uintptr_t page_end = lesser(batch_end, first + (i + 1) * page);
            if (in_core[i] & 1)
                resident += page_end - at;
            at = page_end;
        }
    }
    return resident;
}
