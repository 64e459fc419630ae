#include "environment.h"

#include "secrets.h"
#include "tuning_variables.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool tunes_runner(const char *entry) {
    return variable_starts_with_any(entry, (const char *[]){"PYTHON", "BENCHMARK_", "V=", NULL});
}

/* Takes over `environment`. */
static GStrv without(GStrv environment, bool (*is_dropped)(const char *)) {
    char **kept = environment;
    for (char **entry = environment; *entry != NULL; entry++) {
        if (is_dropped(*entry))
            g_free(*entry);
        else
            *kept++ = *entry;
    }
    *kept = NULL;
    return environment;
}

GStrv environment_without_tuning(void) {
    return without(g_get_environ(), variable_tunes_allocator);
}

GStrv environment_for_runner(void) {
    return without(environment_without_tuning(), tunes_runner);
}

GStrv environment_dropped_tuning(void) {
    g_autoptr(GStrvBuilder) dropped = g_strv_builder_new();
    for (char **entry = environ; *entry != NULL; entry++)
        if (variable_tunes_allocator(*entry) && !g_str_has_suffix(*entry, "="))
            g_strv_builder_add(dropped, *entry);
    return g_strv_builder_end(dropped);
}

/* A library that reads a variable holds its name as a C string. */
static bool names_variable(const char *library, const char *name) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(library, false, NULL);
    if (file == NULL || g_mapped_file_get_length(file) == 0)
        return false;
    const char *start = g_mapped_file_get_contents(file);
    const char *end = start + g_mapped_file_get_length(file);
    for (const char *at = start + 1;
         (at = memmem(at, (size_t)(end - at), name, strlen(name) + 1)) != NULL; at++)
        if (!g_ascii_isalnum(at[-1]) && at[-1] != '_')
            return true;
    return false;
}

/* NULL if it cannot steer the loader or an allocator. */
static char *shown_if_it_may_steer(const char *entry, const GPtrArray *libraries) {
    /* A shorter name is in any binary by chance. */
    enum { SHORTEST_NAME = 5 };
    if (g_str_has_prefix(entry, "LD_") || variable_may_tune_allocator(entry))
        return secrets_variable(entry);
    g_autofree char *name = g_strndup(entry, strcspn(entry, "="));
    for (guint i = 0; strlen(name) >= SHORTEST_NAME && i < libraries->len; i++)
        if (names_variable(libraries->pdata[i], name))
            return secrets_text(entry);
    return NULL;
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GStrv environment_inherited_tuning(const GPtrArray *libraries) {
    g_auto(GStrv) kept = environment_for_runner();
    qsort(kept, g_strv_length(kept), sizeof *kept, by_text);
    g_autoptr(GStrvBuilder) steering = g_strv_builder_new();
    for (char **entry = kept; *entry != NULL; entry++) {
        g_autofree char *shown = shown_if_it_may_steer(*entry, libraries);
        if (shown != NULL)
            g_strv_builder_add(steering, shown);
    }
    return g_strv_builder_end(steering);
}

/* The loader splits LD_PRELOAD at spaces and colons, expands dollars, and has no quoting. Such a
 * path is reached through a descriptor, which stays open for as long as we run. */
static const char *preloadable(const char *library) {
    static GMutex lock;
    static GHashTable *opened;
    if (strpbrk(library, " :$") == NULL)
        return library;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    if (opened == NULL)
        opened = g_hash_table_new(g_str_hash, g_str_equal);
    char *path = g_hash_table_lookup(opened, library);
    if (path != NULL)
        return path;
    /* Through its folder if that will do, so that the library still finds its neighbours. */
    g_autofree char *folder = g_path_get_dirname(library), *name = g_path_get_basename(library);
    bool by_folder = strpbrk(name, " :$") == NULL;
    int file = open(by_folder ? folder : library, O_PATH | O_CLOEXEC);
    if (file < 0)
        return library;
    path = g_strdup_printf("/proc/%d/fd/%d%s%s", (int)getpid(), file, by_folder ? "/" : "",
                           by_folder ? name : "");
    g_hash_table_insert(opened, g_strdup(library), path);
    return path;
}

GStrv environment_preload(GStrv environment, const char *library) {
    g_autofree char *list =
        g_strjoin(":", preloadable(library), g_environ_getenv(environment, "LD_PRELOAD"), NULL);
    return g_environ_setenv(environment, "LD_PRELOAD", list, true);
}
