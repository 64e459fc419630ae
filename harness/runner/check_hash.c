/* Tries a user's hash library where it can do no harm, and prints its fingerprint. */
#include "hash_library.h"

#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv) {
    char message[HASH_LIBRARY_MESSAGE_BYTES] =
        "this program is started by objbench; see objbench --help";
    oc_hash_function hash = {0};
    uint64_t fingerprint;
    if (argc != 2 || !hash_library_load(argv[1], &hash, message) ||
        !hash_library_fingerprint(&hash, &fingerprint, message)) {
        fprintf(stderr, "%s\n", message);
        return 2;
    }
    printf("\n%016" PRIx64, fingerprint);
    return 0;
}
