/* Any malloc replacement, loaded through LD_PRELOAD. Nothing is known of it but its symbols. */
#include "backend.h"
#include "support/proof.h"
#include "support/settings.h"
#include "support/system_malloc.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A library's real file name is the one place where most of them carry a version. */
static const char *version(void) {
    static char path[PATH_MAX];
    if (realpath(oc_backend_malloc_file(), path) == NULL)
        return oc_backend_malloc_file();
    return strrchr(path, '/') + 1;
}

static bool open_allocator(oc_allocator *allocator) {
    *allocator = oc_system_malloc_table("preload");
    return true;
}

static bool prove(const oc_allocator *allocator, const char *library, oc_backend_error *error) {
    if (library == NULL)
        return oc_backend_fail(error, "no library was named; use --allocator NAME=LIB.so");
    return oc_backend_prove_system(allocator, library, error);
}

static unsigned traits(void) {
    return OC_BACKEND_PURGES_ON_A_TIMER | (oc_system_malloc_can_purge() ? OC_BACKEND_CAN_PURGE : 0);
}

const oc_backend_ops oc_backend = {
    .name = "preload",
    .version = version,
    .open = open_allocator,
    .prove = prove,
    .purge = oc_system_malloc_purge,
    .traits = traits,
};
