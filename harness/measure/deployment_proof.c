/* Holds what the witness saw against what the arm is meant to be. */
#include "deployment.h"

#include "deployment_collector.h"
#include "tuning_variables.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

#define LEAST_UNOWNED_NS 2e8

static bool same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static char *refute_malloc(const deployment *self, const testimony *told) {
    const char *found = *told->malloc_library != '\0' ? told->malloc_library : "the executable";
    if (self->library != NULL ? !same_file(self->library, told->malloc_library)
                              : self->base != NULL && !told->malloc_is_glibc)
        return g_strdup_printf("malloc comes from %s, not %s", found,
                               self->library != NULL ? self->library : "glibc");
    if (told->malloc_blocks == BLOCKS_DENIED && self->base != NULL)
        return g_strdup_printf("%s does not serve the blocks that malloc returns", found);
    return NULL;
}

static char *refute_objects(const deployment *self, const testimony *told) {
    if (*told->object_allocator != '\0' && strcmp(told->object_allocator, self->objects) != 0)
        return g_strdup_printf("objects come from %s, not %s; %s", told->object_allocator,
                               self->objects,
                               strcmp(told->object_allocator, "pymalloc") == 0
                                   ? "Python ignores PYTHONMALLOC under -E and -I"
                                   : "drop -X dev, -X tracemalloc or whatever else chooses it");
    if (told->freelists_are_off == self->freelists)
        return g_strdup_printf("the freelists are %s", told->freelists_are_off ? "off" : "on");
    if ((told->arenas_served > 0) != self->sets_arenas)
        return g_strdup_printf("arenas %s from objbench_arenas.so",
                               self->sets_arenas ? "do not come" : "come");
    bool serves_small = g_str_has_prefix(self->objects, "malloc");
    bool serves_large = !g_str_has_prefix(self->objects, "mimalloc");
    /* An arena policy may take whole arenas from malloc, which then owns what is in them. */
    bool small_astray =
        !self->sets_arenas && told->small_blocks == (serves_small ? BLOCKS_DENIED : BLOCKS_OWNED);
    if (small_astray || told->large_blocks == (serves_large ? BLOCKS_DENIED : BLOCKS_OWNED))
        return g_strdup_printf("%s does not serve the blocks that it should under %s",
                               told->malloc_library, self->objects);
    return NULL;
}

/* A wrapper script may set or drop variables on the way to the program. */
static char *refute_tuning(const deployment *self, const testimony *told) {
    g_auto(GStrv) found = g_strsplit(told->tuning, "\n", -1);
    for (char **entry = found; *entry != NULL && entry[1] != NULL; entry++)
        if (!g_strv_contains((const char *const *)self->environment, *entry))
            return g_strdup_printf("the command itself sets %s; set it in objbench's environment "
                                   "instead, to have it measured as `" DEPLOYMENT_CURRENT "`",
                                   *entry);
    for (char **entry = self->environment; *entry != NULL; entry++)
        if (variable_is_allocator_option(*entry) &&
            !g_strv_contains((const char *const *)found, *entry))
            return g_strdup_printf("%.*s did not reach the program", (int)strcspn(*entry, "="),
                                   *entry);
    return NULL;
}

char *deployment_refute(const deployment *self, const testimony *told) {
    char *fault = refute_malloc(self, told);
    if (fault == NULL && self->objects != NULL && told->runtime == RUNTIME_CPYTHON &&
        !told->is_free_threaded)
        fault = refute_objects(self, told);
    if (fault == NULL && told->runtime == RUNTIME_CPYTHON)
        fault = collector_refute(&self->spec, told);
    return fault != NULL ? fault : refute_tuning(self, told);
}

/* A helper may be static, or bring a malloc of its own. */
static bool is_beyond_reach(const deployment *self, const witnessed_run *run,
                            const witnessed_process *process) {
    const testimony *told = process->told;
    return told == NULL || (self->base != NULL && !told->malloc_is_glibc &&
                            (*told->malloc_library == '\0' || self->library == NULL) &&
                            strcmp(told->executable, run->main->told->executable) != 0);
}

char *deployment_refute_run(const deployment *self, const witnessed_run *run, char **missed) {
    const witnessed_process *largest = NULL;
    double missed_cpu_ns = 0, reached_cpu_ns = 0, missed_bytes = 0, reached_bytes = 0;
    *missed = NULL;
    for (guint i = 0; i < run->processes->len; i++) {
        const witnessed_process *each = witnessed_process_at(run, i);
        bool is_missed = is_beyond_reach(self, run, each);
        *(is_missed ? &missed_cpu_ns : &reached_cpu_ns) += each->cpu_ns;
        *(is_missed ? &missed_bytes : &reached_bytes) += each->seen.peak_pss_bytes;
        if (is_missed && (largest == NULL || each->share > largest->share))
            largest = each;
        /* Many small workers matter together. */
        if (is_missed || (each->share < WITNESSED_LEAST_SHARE &&
                          strcmp(each->told->executable, run->main->told->executable) != 0))
            continue;
        g_autofree char *fault = deployment_refute(self, each->told);
        g_autofree char *name = fault != NULL ? witnessed_process_name(each) : NULL;
        if (fault != NULL)
            return g_strdup_printf("%s (in `%s`)", fault, name);
    }
    double share = fmax(missed_cpu_ns / run->cpu_ns, missed_bytes / (missed_bytes + reached_bytes));
    /* Processes too short to be seen leave time that nobody owns up to. So does every exit. */
    double unowned_ns = run->cpu_ns - missed_cpu_ns - reached_cpu_ns;
    if (unowned_ns > LEAST_UNOWNED_NS && unowned_ns > 3 * reached_cpu_ns)
        share = 1;
    if (run->main != NULL && !(share >= WITNESSED_LEAST_SHARE))
        return NULL;
    g_autofree char *name =
        largest != NULL ? witnessed_process_name(largest) : g_strdup("the command");
    char *sentence =
        largest != NULL && largest->seen.changed_user
            ? g_strdup_printf("`%s` runs as another user, who cannot reach objbench's files; run "
                              "objbench itself as that user",
                              name)
            : g_strdup_printf(
                  "no allocator of ours reaches `%s`: it is statically linked, setuid, built on another libc, "
                  "brings its own malloc, or was started without LD_PRELOAD and " WITNESS_FILE_VARIABLE,
                  name);
    if (run->main == NULL || share > 0.5)
        return sentence;
    *missed = sentence;
    return NULL;
}
