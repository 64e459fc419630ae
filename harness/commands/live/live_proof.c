/* Holds what the probe saw against what the arm is meant to be. */
#include "live_arm.h"

#include <string.h>
#include <sys/stat.h>

static gboolean same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static char *refute_malloc(const live_arm *self, const probe_proof *proof) {
    if (self->library != NULL ? !same_file(self->library, proof->malloc_library)
                              : !proof->malloc_is_glibc)
        return g_strdup_printf("malloc comes from %s, not %s", proof->malloc_library,
                               self->library != NULL ? self->library : "glibc");
    gboolean serves_small = strcmp(self->objects, "malloc") == 0;
    gboolean serves_large = strcmp(self->objects, "mimalloc") != 0;
    /* An arena policy may take whole arenas from malloc, which then vouches for what is in them. */
    gboolean small_astray =
        !self->sets_arenas &&
        proof->small_blocks == (serves_small ? WITNESS_DENIES : WITNESS_VOUCHES);
    if (small_astray || proof->large_blocks == (serves_large ? WITNESS_DENIES : WITNESS_VOUCHES))
        return g_strdup_printf("%s does not serve the blocks that it should under %s",
                               proof->malloc_library, self->objects);
    return NULL;
}

/* A wrapper script may set or drop variables on the way to the interpreter. */
static char *refute_tuning(const live_arm *self, const probe_proof *proof) {
    g_auto(GStrv) found = g_strsplit(proof->tuning, "\n", -1);
    for (char **entry = found; *entry != NULL; entry++)
        if (**entry != '\0' && !g_strv_contains((const char *const *)self->environment, *entry))
            return g_strdup_printf("the command itself sets %s", *entry);
    for (guint i = 0; i < self->variables->len; i++) {
        const named_text *variable = self->variables->pdata[i];
        g_autofree char *entry = g_strconcat(variable->name, "=", variable->text, NULL);
        if (probe_is_tuning(entry) && !g_strv_contains((const char *const *)found, entry))
            return g_strdup_printf("%s did not reach the interpreter", variable->name);
    }
    return NULL;
}

char *live_arm_refute(const live_arm *self, const probe_proof *proof) {
    if (strcmp(proof->object_allocator, self->objects) != 0)
        return g_strdup_printf("objects come from %s, not %s; %s", proof->object_allocator,
                               self->objects,
                               strcmp(proof->object_allocator, "pymalloc") == 0
                                   ? "Python ignores PYTHONMALLOC under -E and -I"
                                   : "drop -X dev, -X tracemalloc or whatever else chooses it");
    if (proof->freelists_in_use != self->base->freelists)
        return g_strdup_printf("the freelists are %s", proof->freelists_in_use ? "on" : "off");
    if ((proof->arenas_served > 0) != self->sets_arenas)
        return g_strdup_printf("arenas %s from objbench_arenas.so",
                               self->sets_arenas ? "do not come" : "come");
    char *fault = refute_malloc(self, proof);
    return fault != NULL ? fault : refute_tuning(self, proof);
}
