/* Lists of arms: all that there are, and those that a user asked for. */
#include "arms.h"
#include "errors.h"
#include "user_allocators.h"

#include <string.h>

static void add_pair(GPtrArray *catalogue, const char *name, const char *missing) {
    g_autofree char *without = g_strconcat(name, "-nofreelist", NULL);
    named_texts_add(catalogue, name, missing);
    named_texts_add(catalogue, without, missing);
}

static void add_presets(GPtrArray *catalogue, const runner_info *runner) {
    for (guint i = 0; i < runner->presets->len; i++)
        named_texts_add(catalogue, ((const named_text *)runner->presets->pdata[i])->name, NULL);
}

GPtrArray *arms_catalogue(const installation *install, const char *const *allocators,
                          GError **error) {
    g_autoptr(GPtrArray) own = user_allocators_parse(install, allocators, error);
    if (own == NULL)
        return NULL;
    GPtrArray *catalogue = named_texts_new();
    const runner_info *cpython = installation_runner(install, "cpython");
    for (guint i = 0; i < install->runners->len; i++) {
        const runner_info *runner = install->runners->pdata[i];
        if (runner != cpython && strcmp(runner->backend, "preload") != 0) {
            add_pair(catalogue, runner->backend, runner->missing);
            add_presets(catalogue, runner);
        }
    }
    for (guint i = 0; i < own->len; i++)
        add_pair(catalogue, ((const named_text *)own->pdata[i])->name, NULL);
    const char *real[] = {"cpython", "cpython-malloc", "cpython-mimalloc"};
    for (size_t i = 0; i < G_N_ELEMENTS(real); i++)
        named_texts_add(catalogue, real[i], cpython->missing);
    return catalogue;
}

/* By name, by its -nofreelist form, or as what lies beneath pymalloc. */
static gboolean mentions(const char *list, const char *allocator) {
    g_autofree char *quoted = g_regex_escape_string(allocator, -1);
    g_autofree char *pattern =
        g_strdup_printf("(^|,|beneath=)\\s*%s(-nofreelist)?\\s*($|[,:])", quoted);
    return g_regex_match_simple(pattern, list, G_REGEX_RAW, 0);
}

static GPtrArray *listed_names(const installation *install, const char *list,
                               const char *const *allocators, GError **error) {
    g_autoptr(GPtrArray) own = user_allocators_parse(install, allocators, error);
    if (own == NULL)
        return NULL;
    g_autoptr(GPtrArray) names = named_texts_new();
    g_auto(GStrv) specs = g_strsplit(list, ",", -1);
    for (char **spec = specs; *spec != NULL; spec++)
        if (*g_strstrip(*spec) != '\0' && named_texts_find(names, *spec) == NULL)
            named_texts_add(names, *spec, NULL);
    if (names->len == 0) {
        (void)fail_input(error, "--arms names no arm; 'objbench list' shows them");
        return NULL;
    }
    for (guint i = 0; i < own->len; i++) {
        const named_text *allocator = own->pdata[i];
        if (!mentions(list, allocator->name))
            add_pair(names, allocator->name, NULL);
    }
    return g_steal_pointer(&names);
}

GPtrArray *arms_resolve(const installation *install, const char *list,
                        const char *const *allocators, GError **error) {
    g_autoptr(GPtrArray) names = list != NULL ? listed_names(install, list, allocators, error)
                                              : arms_catalogue(install, allocators, error);
    if (names == NULL)
        return NULL;
    g_autoptr(GPtrArray) arms = g_ptr_array_new_with_free_func((GDestroyNotify)arm_free);
    for (guint i = 0; i < names->len; i++) {
        const named_text *entry = names->pdata[i];
        if (entry->text != NULL)
            continue;
        arm *resolved = arm_resolve(install, entry->name, allocators, error);
        if (resolved == NULL)
            return NULL;
        g_ptr_array_add(arms, resolved);
    }
    return g_steal_pointer(&arms);
}
