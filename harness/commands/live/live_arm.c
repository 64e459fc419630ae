#include "live_arm.h"

#include "errors.h"
#include "user_allocators.h"

#define PLAIN_ARM "glibc"

enum { MOST_ARMS = 64 };

/* The settings that people cure their memory with. */
static const struct {
    const char *allocator, *settings;
} cures[] = {
    {"glibc", "arena_max=1"},
    {"glibc", "arena_max=2"},
    /* Its defaults, which it raises as a program runs unless they are set. */
    {"glibc", "trim_threshold=131072:mmap_threshold=131072"},
    {"jemalloc", "background_thread=on"},
    {"jemalloc", "dirty_decay_ms=0"},
    {"mimalloc", "purge_delay=0"},
};

static bool has_arm(const GPtrArray *arms, const char *name, guint *index) {
    for (*index = 0; *index < arms->len; ++*index)
        if (g_str_equal(((const deployment *)arms->pdata[*index])->name, name))
            return true;
    return false;
}

static bool add_arm(GPtrArray *arms, const deployment_site *setting, const char *name,
                    bool is_named, GError **error) {
    guint index;
    if (has_arm(arms, name, &index))
        return true;
    if (g_str_equal(name, DEPLOYMENT_CURRENT)) {
        g_ptr_array_add(arms, deployment_current(setting));
        return true;
    }
    g_autoptr(GError) cause = NULL;
    deployment *self = deployment_new(setting, name, NULL);
    self->base = arm_prepare(setting->install, name, setting->extras, is_named ? error : &cause);
    self->freelists = self->base == NULL || self->base->freelists;
    self->is_named = is_named;
    self->left_out = cause != NULL ? g_strdup(cause->message) : NULL;
    g_ptr_array_add(arms, self);
    return !is_named || (self->base != NULL && deployment_check_settings(self->base, error));
}

static bool is_used(const GPtrArray *arms, const char *library) {
    for (guint i = 0; i < arms->len; i++) {
        const arm *base = ((const deployment *)arms->pdata[i])->base;
        if (base != NULL && g_strcmp0(base->malloc_library, library) == 0)
            return true;
    }
    return false;
}

GPtrArray *live_arms_read(const deployment_site *setting, const char *list, GError **error) {
    g_autoptr(GPtrArray) arms = g_ptr_array_new_with_free_func((GDestroyNotify)deployment_free);
    g_autoptr(GPtrArray) own =
        user_allocators_parse(setting->install, setting->extras->allocators, error);
    g_auto(GStrv) names = arm_list_split(list != NULL ? list : "");
    if (own == NULL)
        return NULL;
    if (list != NULL && (*names == NULL || g_strv_length(names) > MOST_ARMS)) {
        (void)fail_input(error, "--arms must name 1 to %d arms", MOST_ARMS);
        return NULL;
    }
    for (char **name = names; *name != NULL; name++)
        if (!add_arm(arms, setting, *name, true, error))
            return NULL;
    for (guint i = 0; i < own->len; i++)
        if (!is_used(arms, named_text_at(own, i)->text) &&
            !add_arm(arms, setting, named_text_at(own, i)->name, true, error))
            return NULL;
    return g_steal_pointer(&arms);
}

/* glibc's settings mostly cure large blocks, so under Python they are tried beneath pymalloc. */
static void add_allocator(GPtrArray *arms, const deployment_site *setting, const char *allocator,
                          const char *settings, bool beneath_too) {
    bool is_glibc = g_str_equal(allocator, PLAIN_ARM);
    g_autofree char *alone = g_strjoin(":", allocator, settings, NULL);
    g_autofree char *beneath = g_strconcat(RESULTS_REFERENCE_ARM ":" ARM_BENEATH "=", alone, NULL);
    if (!is_glibc || settings == NULL || !beneath_too)
        (void)add_arm(arms, setting, alone, false, NULL);
    if (beneath_too && (!is_glibc || settings != NULL))
        (void)add_arm(arms, setting, beneath, false, NULL);
}

static void add_usual_arms(GPtrArray *arms, const deployment_site *setting,
                           const testimony *program) {
    static const char *const for_python[] = {
        DEPLOYMENT_TUNED, RESULTS_REFERENCE_ARM ARM_NO_FREELIST, "cpython-mimalloc"};
    const installation *install = setting->install;
    bool beneath_too = deployment_has_pymalloc(program);
    for (size_t i = 0; program->runtime != RUNTIME_OTHER && i < G_N_ELEMENTS(for_python); i++)
        (void)add_arm(arms, setting, for_python[i], false, NULL);
    /* Its objects come from a mimalloc of its own, which reads the same variables. */
    if (program->is_free_threaded)
        (void)add_arm(arms, setting, PLAIN_ARM ":env.MIMALLOC_PURGE_DELAY=0", false, NULL);
    for (guint i = 0; i < install->runners->len; i++) {
        const char *backend = ((const runner_info *)install->runners->pdata[i])->backend;
        g_autofree char *library = arm_malloc_library(install, backend, NULL, NULL);
        if (library == NULL)
            continue;
        add_allocator(arms, setting, backend, NULL, beneath_too);
        for (size_t c = 0; c < G_N_ELEMENTS(cures); c++)
            if (g_str_equal(cures[c].allocator, backend))
                add_allocator(arms, setting, backend, cures[c].settings, beneath_too);
    }
    g_autoptr(GPtrArray) own = user_allocators_parse(install, setting->extras->allocators, NULL);
    for (guint i = 0; i < own->len; i++)
        add_allocator(arms, setting, named_text_at(own, i)->name, NULL, beneath_too);
}

static bool put_first(GPtrArray *arms, const deployment_site *setting, const char *name,
                      GError **error) {
    guint index;
    if (!add_arm(arms, setting, name, true, error) || !has_arm(arms, name, &index))
        return false;
    g_ptr_array_insert(arms, 0, g_ptr_array_steal_index(arms, index));
    return true;
}

bool live_arms_choose(GPtrArray *arms, const deployment_site *setting, const testimony *program,
                      bool add_usual, GError **error) {
    if (add_usual)
        add_usual_arms(arms, setting, program);
    bool is_special = deployment_brings_malloc(setting, program);
    if (!is_special &&
        !put_first(arms, setting,
                   deployment_has_pymalloc(program) ? RESULTS_REFERENCE_ARM : PLAIN_ARM, error))
        return false;
    if ((is_special || setting->tuned->len > 0) &&
        !put_first(arms, setting, DEPLOYMENT_CURRENT, error))
        return false;
    for (guint i = 0; i < arms->len; i++) {
        deployment *self = arms->pdata[i];
        if (self->base != NULL)
            deployment_fit(self, program);
    }
    return true;
}
