#include "measure_request.h"

#include <math.h>

bool measure_request_read(const cli_command *command, const GOptionEntry *own, int *argc,
                          char ***argv, measure_request *self, GError **error) {
    const cli_options *options = &self->options;
    if (!cli_read_options(command, own, argc, argv, &self->options, error))
        return false;
    self->takes_programs = command->takes[OPTION_PROGRAM] != NULL;
    self->extras = cli_extras(options);
    measure_plan *plan = &self->plan;
    *plan = measure_defaults(options->quick);
    plan->rounds_named = options->rounds > 0;
    if (plan->rounds_named)
        plan->shared_rounds = plan->own_rounds = options->rounds;
    if (options->scale > 0)
        plan->options.scale = options->scale;
    plan->timeout_named = !isnan(options->timeout_s);
    if (plan->timeout_named)
        plan->options.timeout_s = options->timeout_s;
    plan->options.hash_seed = options->hash_seed;
    return true;
}

bool measure_request_names_work(const measure_request *self) {
    const cli_options *options = &self->options;
    return options->workloads != NULL || options->keys != NULL || options->traces != NULL ||
           options->programs != NULL;
}

const installation *measure_request_install(measure_request *self, GError **error) {
    if (self->install == NULL)
        self->install = installation_open(NULL, error);
    return self->install;
}

bool measure_request_choose_jobs(measure_request *self, const char *workloads, GError **error) {
    const cli_options *options = &self->options;
    if (measure_request_install(self, error) == NULL ||
        !installation_add_pythons(self->install, self->extras.pythons, error))
        return false;
    const job_request wanted = {.globs = measure_request_names_work(self) ? options->workloads
                                                                          : workloads,
                                .keys = options->keys,
                                .traces = (const char *const *)options->traces,
                                .programs = (const char *const *)options->programs};
    self->plan.jobs = self->jobs =
        self->takes_programs
            ? jobs_choose(self->install, &wanted, error)
            : jobs_select(self->install, wanted.globs, wanted.keys, wanted.traces, error);
    return self->jobs != NULL;
}

bool measure_request_choose_arms(measure_request *self, const char *arms, GError **error) {
    const cli_options *options = &self->options;
    if (measure_request_install(self, error) == NULL)
        return false;
    self->left_out = named_texts_new();
    self->plan.arms = self->arms =
        arms_prepare(self->install, options->arms != NULL ? options->arms : arms, &self->extras,
                     self->left_out, error);
    return self->arms != NULL;
}

void measure_request_clear(measure_request *self) {
    g_clear_pointer(&self->arms, g_ptr_array_unref);
    g_clear_pointer(&self->left_out, g_ptr_array_unref);
    g_clear_pointer(&self->jobs, g_ptr_array_unref);
    g_clear_pointer(&self->install, installation_free);
    cli_options_clear(&self->options);
}
