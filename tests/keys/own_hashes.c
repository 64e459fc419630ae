/* Users' hash libraries, good and bad. KIND picks one. */
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#define GOOD 1
#define TUPLES_ONLY 2
#define NO_SYMBOLS 3
#define COUNTS_CALLS 4
#define SEEDED_BY_PROCESS 5
#define READS_PAST_END 6
#define CRASHES 7

#if KIND == NO_SYMBOLS
int unrelated;
#else
int64_t objbench_hash_tuple(const int64_t *item_hashes, size_t count) {
    static uint64_t calls;
    uint64_t sum = KIND == COUNTS_CALLS        ? calls++
                   : KIND == SEEDED_BY_PROCESS ? (uint64_t)getpid()
                                               : 0;
    if (KIND == CRASHES)
        __builtin_trap();
    for (size_t i = 0; i < count; i++)
        sum = sum * 1000 + (uint64_t)item_hashes[i];
    return (int64_t)sum;
}
#endif

#if KIND == GOOD || KIND == READS_PAST_END
int64_t objbench_hash_bytes(const void *data, size_t size, const uint64_t key[2]) {
    uint64_t sum = key[0];
    for (size_t i = 0; i < size + (KIND == READS_PAST_END); i++)
        sum = sum * 31 + ((const unsigned char *)data)[i];
    return (int64_t)sum;
}
#endif
