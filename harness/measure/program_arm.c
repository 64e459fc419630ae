#include "program_arm.h"

#include "errors.h"
#include "script.h"

enum { START_TIMEOUT_S = 60 };

const interpreter *arm_interpreter(const arm *self) {
    return (self->is_cpython ? self->runner : installation_runner(self->install, "cpython"))
        ->python;
}

static void program_arm_free(gpointer data) {
    program_arm *self = data;
    self->deployed->base = NULL; /* borrowed */
    deployment_free(self->deployed);
    deployment_site_clear(&self->site);
    g_free(self);
}

/* The arms of a suite inherit no preloaded library and no tuning, so the site has none. */
static program_arm *program_arm_new(const arm *base) {
    program_arm *self = g_new(program_arm, 1);
    *self = (program_arm){.arm = base,
                          .python = arm_interpreter(base),
                          .site = {.install = base->install,
                                   .preloads = g_ptr_array_new(),
                                   .tuned = g_ptr_array_new()}};
    self->deployed = deployment_new(&self->site, base->name, (arm *)base);
    if (self->python == NULL)
        self->deployed->left_out = g_strdup(installation_runner(base->install, "cpython")->missing);
    else if (!deployment_check_settings(base, NULL))
        self->deployed->left_out = g_strdup("a stock CPython has no switch for its settings");
    return self;
}

/* What the witness says of the bare interpreter holds for any script. */
static bool examine(const program_arm *self, const char *scratch, testimony *told, GError **error) {
    const program bare = {.argv = (const char *[]){self->python->path, "-Sc", "", NULL},
                          .timeout_s = START_TIMEOUT_S};
    g_auto(GStrv) environment = interpreter_environment(self->python, environment_for_runner());
    g_auto(witnessed_copy) copy = {0};
    g_auto(program_outcome) outcome = {0};
    g_auto(witnessed_run) seen = {0};
    if (!witnessed_copy_prepare(&copy, &bare, environment, self->arm->install->libexec, scratch, 0,
                                error) ||
        !program_run(&copy.command, &outcome, error))
        return false;
    witnessed_run_take(&seen, copy.witness_path, &outcome);
    if (outcome.failure != NULL || seen.main == NULL || seen.main->told->runtime != RUNTIME_CPYTHON)
        return fail_run(error, "no allocator can be loaded into %s: it %s", self->python->path,
                        outcome.failure != NULL ? outcome.failure : "was not seen to start Python");
    *told = *seen.main->told;
    return true;
}

static bool fit(program_arm *self, const testimony *told, guint hash_seed, GError **error) {
    deployment *deployed = self->deployed;
    deployment_fit(deployed, told);
    g_autofree char *seed = g_strdup_printf("%u", hash_seed);
    deployed->environment = g_environ_setenv(
        interpreter_environment(self->python, deployed->environment), "PYTHONHASHSEED", seed, true);
    return deployment_try_internals(deployed, told, error);
}

GPtrArray *program_arms_new(const GPtrArray *arms, const pass_options *options, const char *scratch,
                            GError **error) {
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(program_arm_free);
    const interpreter *examined = NULL;
    testimony told = {0};
    for (guint i = 0; i < arms->len; i++) {
        program_arm *self = program_arm_new(arms->pdata[i]);
        g_ptr_array_add(all, self);
        if (self->deployed->left_out != NULL)
            continue;
        if ((self->python != examined && !examine(self, scratch, &told, error)) ||
            !fit(self, &told, options->hash_seed, error))
            return NULL;
        examined = self->python;
    }
    return g_steal_pointer(&all);
}

bool program_arms_alike(const program_arm *a, const program_arm *b) {
    return a->deployed->left_out == NULL && b->deployed->left_out == NULL &&
           a->python == b->python &&
           g_strv_equal((const char *const *)a->deployed->environment,
                        (const char *const *)b->deployed->environment);
}

/* Ours need no site-packages, whose start-up hooks differ from one install to the next. */
GStrv program_arm_command(const program_arm *self, const job *work) {
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add_many(argv, self->python->path, work->script->is_users ? "--" : "-SP", NULL);
    g_strv_builder_addv(argv, (const char **)work->script->words);
    return g_strv_builder_end(argv);
}

/* A user's script may need an inherited PYTHONPATH. Ours get only what the arm sets. */
GStrv program_arm_environment(const program_arm *self, const job *work) {
    const deployment *deployed = self->deployed;
    GStrv environment = g_strdupv(deployed->environment);
    g_auto(GStrv) inherited = g_listenv();
    for (char **name = inherited; !work->script->is_users && *name != NULL; name++)
        if (g_str_has_prefix(*name, "PYTHON") && !g_str_equal(*name, "PYTHONHASHSEED") &&
            named_texts_find(deployed->variables, *name) == NULL)
            environment = g_environ_unsetenv(environment, *name);
    return environment;
}
