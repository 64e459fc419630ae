#include "hash_library.h"

#include "support/checksum.h"
#include "support/random.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define TUPLE_SYMBOL "objbench_hash_tuple"
#define BYTES_SYMBOL "objbench_hash_bytes"

/* Every size up to the first, then ever longer steps to the last. */
enum { EVERY_SIZE_TO = 260, LONGEST_BYTES = 8192, MARGIN_BYTES = 64 };

bool hash_library_load(const char *path, oc_hash_function *hash,
                       char message[HASH_LIBRARY_MESSAGE_BYTES]) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL) {
        snprintf(message, HASH_LIBRARY_MESSAGE_BYTES,
                 "it cannot be loaded (%s); build it with cc -O2 -shared -fPIC", dlerror());
        return false;
    }
    *(void **)&hash->tuple = dlsym(library, TUPLE_SYMBOL);
    *(void **)&hash->bytes = dlsym(library, BYTES_SYMBOL);
    if (hash->tuple != NULL || hash->bytes != NULL)
        return true;
    snprintf(message, HASH_LIBRARY_MESSAGE_BYTES,
             "it exports neither " TUPLE_SYMBOL " nor " BYTES_SYMBOL
             "; in C++, declare them extern \"C\"");
    dlclose(library);
    return false;
}

enum { MOST_OF_PROCESS = 2 };
static oc_hash_function of_process[MOST_OF_PROCESS + 1];

bool hash_library_add_to_process(char *spec) {
    static size_t count;
    char *equals = strchr(spec, '='), message[HASH_LIBRARY_MESSAGE_BYTES];
    if (equals == NULL || count == MOST_OF_PROCESS)
        return false;
    if (!hash_library_load(equals + 1, &of_process[count], message)) {
        fprintf(stderr, "--hash %s: %s\n", spec, message);
        return false;
    }
    *equals = '\0';
    of_process[count++].name = spec;
    return true;
}

const oc_hash_function *hash_library_of_process(void) {
    return of_process;
}

/* The input depends on `size` alone. Where it lies, and what lies around it, follow `attempt`. */
static uint64_t hash_input(const oc_hash_function *hash, bool of_tuple, size_t size,
                           size_t attempt) {
    static int64_t room[(LONGEST_BYTES + 2 * MARGIN_BYTES) / sizeof(int64_t)];
    memset(room, attempt == 0 ? 0 : 0xA5, size + 2 * (size_t)MARGIN_BYTES);
    unsigned char *input = (unsigned char *)room + 16 + attempt * (of_tuple ? 8 : 9);
    wl_random random = {size};
    for (size_t i = 0; i < size; i++)
        input[i] = (unsigned char)wl_random_next(&random);
    const uint64_t key[2] = {size % 2 * wl_random_next(&random),
                             size % 2 * wl_random_next(&random)};
    return (uint64_t)(of_tuple ? hash->tuple((const int64_t *)(void *)input, size / sizeof(int64_t))
                               : hash->bytes(input, size, key));
}

static bool add_function(const oc_hash_function *hash, bool of_tuple, uint64_t *sum,
                         char *message) {
    size_t unit = of_tuple ? sizeof(int64_t) : 1;
    for (size_t size = of_tuple ? 0 : 1; size <= LONGEST_BYTES;
         size += size < EVERY_SIZE_TO ? unit : (size / 4 / unit + 1) * unit) {
        uint64_t first = hash_input(hash, of_tuple, size, 0);
        if (first != hash_input(hash, of_tuple, size, 1)) {
            snprintf(message, HASH_LIBRARY_MESSAGE_BYTES,
                     "%s is not repeatable: it gave two hashes for the same %zu %s; it must not "
                     "keep state, use an address or read past its input",
                     of_tuple ? TUPLE_SYMBOL : BYTES_SYMBOL, size / unit,
                     of_tuple ? "item(s)" : "byte(s)");
            return false;
        }
        *sum = wl_mix(*sum, first);
    }
    return true;
}

bool hash_library_fingerprint(const oc_hash_function *hash, uint64_t *fingerprint,
                              char message[HASH_LIBRARY_MESSAGE_BYTES]) {
    *fingerprint = 0;
    return (hash->tuple == NULL || add_function(hash, true, fingerprint, message)) &&
           (hash->bytes == NULL || add_function(hash, false, fingerprint, message));
}
