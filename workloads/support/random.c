#include "random.h"

#include <string.h>

static void swap(unsigned char *a, unsigned char *b, size_t size) {
    for (; size >= sizeof(uint64_t); size -= sizeof(uint64_t)) {
        uint64_t held;
        memcpy(&held, a, sizeof held);
        memmove(a, b, sizeof held);
        memcpy(b, &held, sizeof held);
        a += sizeof held;
        b += sizeof held;
    }
    for (size_t i = 0; i < size; i++) {
        unsigned char held = a[i];
        a[i] = b[i];
        b[i] = held;
    }
}

void wl_shuffle(wl_random *random, void *items, size_t count, size_t item_size) {
    unsigned char *bytes = items;
    for (size_t left = count; left > 1; left--)
        swap(bytes + (left - 1) * item_size, bytes + wl_random_below(random, left) * item_size,
             item_size);
}
