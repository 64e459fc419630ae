#include "live_arm.h"

#include "errors.h"
#include "user_allocators.h"

#include <math.h>

#define PLAIN_ARM "glibc"

enum { MOST_ARMS = 64 };

/* A share of the CPU time below this is not worth a run. */
#define LEAST_GC_SHARE 0.02
#define LEAST_CURABLE_BYTES (16 << 20)

static bool has_arm(const GPtrArray *arms, const char *name, guint *index) {
    for (*index = 0; *index < arms->len; ++*index)
        if (g_str_equal(((const deployment *)arms->pdata[*index])->name, name))
            return true;
    return false;
}

static bool add_arm(GPtrArray *arms, const deployment_site *site, const char *name, bool is_named,
                    GError **error) {
    guint index;
    if (has_arm(arms, name, &index))
        return true;
    g_auto(arm_spec) typed = {0};
    if (arm_spec_parse(&typed, name, NULL) && g_str_equal(typed.base, DEPLOYMENT_CURRENT)) {
        deployment *self = deployment_over_current(site, name, error);
        if (self == NULL)
            return false;
        self->is_named = is_named;
        g_ptr_array_add(arms, self);
        return true;
    }
    g_autoptr(GError) cause = NULL;
    deployment *self = deployment_new(
        site, name, arm_prepare(site->install, name, site->extras, is_named ? error : &cause));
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

GPtrArray *live_arms_read(const deployment_site *site, const char *list, GError **error) {
    g_autoptr(GPtrArray) arms = g_ptr_array_new_with_free_func((GDestroyNotify)deployment_free);
    g_autoptr(GPtrArray) own =
        user_allocators_parse(site->install, site->extras->allocators, error);
    g_auto(GStrv) names = arm_list_split(list != NULL ? list : "");
    if (own == NULL)
        return NULL;
    if (list != NULL && (*names == NULL || g_strv_length(names) > MOST_ARMS)) {
        (void)fail_input(error, "--arms must name 1 to %d arms", MOST_ARMS);
        return NULL;
    }
    for (char **name = names; *name != NULL; name++)
        if (!add_arm(arms, site, *name, true, error))
            return NULL;
    for (guint i = 0; i < own->len; i++)
        if (!is_used(arms, named_text_at(own, i)->text) &&
            !add_arm(arms, site, named_text_at(own, i)->name, true, error))
            return NULL;
    return g_steal_pointer(&arms);
}

/* The usual arms */

typedef struct choosing {
    GPtrArray *arms;
    const deployment_site *site;
    const live_survey *survey;
} choosing;

static void offer(const choosing *c, const char *name) {
    (void)add_arm(c->arms, c->site, name, false, NULL);
}

/* What changes no malloc goes on top of the default, so that the user's own tuning stays. */
static void offer_over_default(const choosing *c, const char *prefix, const char *settings) {
    const deployment *usual = c->arms->pdata[0];
    g_autofree char *name = g_strconcat(usual->name, ":", prefix, settings, NULL);
    offer(c, name);
}

/* Takes over `names`. A backend that this build lacks is no loss worth a warning. */
static void offer_all(const choosing *c, GStrv names) {
    for (char **name = names; *name != NULL; name++) {
        guint count = c->arms->len;
        offer(c, *name);
        if (c->arms->len > count && ((const deployment *)c->arms->pdata[count])->base == NULL)
            g_ptr_array_remove_index(c->arms, count);
    }
    g_strfreev(names);
}

static void offer_collector(const choosing *c) {
    const live_survey *survey = c->survey;
    const testimony *program = &survey->program;
    bool can_tune =
        program->gc_threshold > 0 && program->gc_threshold == program->first_gc_threshold;
    bool raises = can_tune && survey->gc_running_share >= LEAST_GC_SHARE;
    bool freezes = survey->gc_exit_share >= LEAST_GC_SHARE;
    bool lowers = can_tune && !(survey->peak_bytes < LEAST_CURABLE_BYTES);
    if (lowers && survey->garbage_objects > g_ascii_strtod(CURE_LOWER_THRESHOLD, NULL))
        offer_over_default(c, ARM_GC_THRESHOLD "=", CURE_LOWER_THRESHOLD);
    if (lowers && survey->garbage_objects >= LIVE_MUCH_GARBAGE)
        offer_over_default(c, ARM_GC_THRESHOLD "=", CURE_MIDDLE_THRESHOLD);
    if (raises && freezes && !survey->finalisers_write)
        offer_over_default(c, ARM_GC_THRESHOLD "=",
                           CURE_HIGHER_THRESHOLD ":" ARM_GC_FREEZE "=" WITNESS_FREEZE_AT_EXIT);
    if (raises)
        offer_over_default(c, ARM_GC_THRESHOLD "=", CURE_HIGHER_THRESHOLD);
    if (freezes)
        offer_over_default(c, ARM_GC_FREEZE "=", WITNESS_FREEZE_AT_EXIT);
    if (survey->subject.forks_workers)
        offer_over_default(c, ARM_GC_FREEZE "=", WITNESS_FREEZE_AT_FORK);
}

static void offer_library_switches(const choosing *c) {
    for (guint i = 0; i < c->survey->mapped->len; i++) {
        const mapped_memory *mapped = &g_array_index(c->survey->mapped, mapped_memory, i);
        const library_cure *cure = cure_for_library(mapped->file_name);
        if (cure == NULL || !(mapped->is_unread || mapped->bytes >= LEAST_CURABLE_BYTES))
            continue;
        for (const char *const *each = cure->switches; *each != NULL; each++)
            offer_over_default(c, ARM_VARIABLE_PREFIX, *each);
    }
    /* Its objects come from a mimalloc of its own, which reads the same variables. */
    if (c->survey->program.is_free_threaded)
        offer_over_default(c, ARM_VARIABLE_PREFIX, "MIMALLOC_PURGE_DELAY=0");
}

static void offer_beneath(const choosing *c, const char *allocator) {
    g_autofree char *name = arm_name_with(RESULTS_REFERENCE_ARM, ARM_BENEATH, allocator);
    if (c->survey->subject.has_pymalloc)
        offer_all(c, g_strdupv((char *[]){name, NULL}));
}

static void offer_own_allocators(const choosing *c) {
    const installation *install = c->site->install;
    g_autoptr(GPtrArray) own = user_allocators_parse(install, c->site->extras->allocators, NULL);
    for (guint i = 0; i < own->len; i++) {
        const named_text *each = named_text_at(own, i);
        const char *backend = installation_runner_over(install, each->text)->recognised_as;
        offer_beneath(c, each->name);
        if (backend != NULL)
            offer_all(c, cures_for_allocator(&c->survey->subject, each->name, backend));
    }
}

static void offer_usual(const choosing *c) {
    const live_survey *survey = c->survey;
    if (survey->program.runtime == RUNTIME_CPYTHON)
        offer_collector(c);
    offer_library_switches(c);
    offer_own_allocators(c);
    if (survey->subject.has_pymalloc)
        offer(c, DEPLOYMENT_TUNED);
    offer_all(c, cures_for_free_memory(&survey->subject));
    offer_all(c, g_strsplit("mimalloc jemalloc tcmalloc", " ", -1));
    if (survey->subject.has_pymalloc)
        offer(c, "cpython-mimalloc");
    offer_beneath(c, "jemalloc");
    offer_beneath(c, "tcmalloc");
}

static bool put_first(GPtrArray *arms, const deployment_site *site, const char *name,
                      GError **error) {
    guint index;
    if (!add_arm(arms, site, name, true, error) || !has_arm(arms, name, &index))
        return false;
    g_ptr_array_insert(arms, 0, g_ptr_array_steal_index(arms, index));
    return true;
}

bool live_arms_choose(GPtrArray *arms, const deployment_site *site, const live_survey *survey,
                      bool add_usual, GError **error) {
    const testimony *program = &survey->program;
    bool is_special = deployment_brings_malloc(site, program);
    if (!is_special &&
        !put_first(arms, site, survey->subject.has_pymalloc ? RESULTS_REFERENCE_ARM : PLAIN_ARM,
                   error))
        return false;
    if ((is_special || site->tuned->len > 0) && !put_first(arms, site, DEPLOYMENT_CURRENT, error))
        return false;
    if (add_usual)
        offer_usual(&(choosing){arms, site, survey});
    for (guint i = 0; i < arms->len; i++) {
        deployment *self = arms->pdata[i];
        if (self->left_out == NULL)
            deployment_fit(self, program);
        if (!deployment_try_internals(self, program, error))
            return false;
    }
    return true;
}

double live_threshold_factor(const deployment *self, const live_survey *survey) {
    const char *threshold = arm_spec_setting(&self->spec, ARM_GC_THRESHOLD);
    return threshold != NULL
               ? g_ascii_strtod(threshold, NULL) / (double)survey->program.gc_threshold
               : NAN;
}
