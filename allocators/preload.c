/* Any malloc replacement, loaded through LD_PRELOAD. One that is a release of an allocator that we
 * know gets that backend's version, settings and breakdown. Of any other, only symbols are known.
 */
#include "backend.h"
#include "support/proof.h"
#include "support/settings.h"
#include "support/system_malloc.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Those backends, compiled again under these names. */
extern const oc_backend_ops oc_preloaded_jemalloc, oc_preloaded_mimalloc, oc_preloaded_tcmalloc;

/* NULL if the library is none of them. */
static const oc_backend_ops *known;

/* "mimalloc 3.4.1". Most other libraries carry a version only in their real file name. */
static const char *version(void) {
    static char text[PATH_MAX];
    if (known != NULL) {
        snprintf(text, sizeof text, "%s %s", known->name, known->version());
        return text;
    }
    if (realpath(oc_backend_malloc_file(), text) == NULL)
        return oc_backend_malloc_file();
    return strrchr(text, '/') + 1;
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

/* Filled in before main, and constant from then on. */
static oc_backend_ops preloaded = {.purge = oc_system_malloc_purge, .traits = traits};
extern const oc_backend_ops oc_backend __attribute__((alias("preloaded")));

__attribute__((constructor)) static void recognise(void) {
    if (oc_backend_malloc_symbol("mallctl") != NULL)
        known = &oc_preloaded_jemalloc;
    else if (oc_backend_malloc_symbol("mi_version") != NULL)
        known = &oc_preloaded_mimalloc;
    else if (oc_backend_malloc_symbol("tc_version") != NULL)
        known = &oc_preloaded_tcmalloc;
    if (known != NULL)
        preloaded = *known;
    preloaded.recognised_as = preloaded.name;
    preloaded.name = "preload";
    preloaded.version = version;
    preloaded.open = open_allocator;
    /* A build without statistics could not pass its backend's proof. */
    preloaded.prove = prove;
}
