/* What every runner does: describe itself, take an arm's settings, and measure workloads. */
#include "describe.h"
#include "host.h"
#include "passes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STATUS_FINE = 0, STATUS_BAD_INPUT = 2, STATUS_FAILED = 3 };

static int refuse(int status, const char *reason) {
    fprintf(stderr, "%s\n", reason);
    return status;
}

static bool backend_knows(const char *name, oc_backend_error *error) {
    const oc_backend_ops *backend = host_backend();
    for (const oc_backend_setting *s = backend->settings; s != NULL && s->name != NULL; s++)
        if (strcmp(s->name, name) == 0)
            return true;
    snprintf(error->text, sizeof error->text,
             "%s has no setting '%s'; 'objbench list --settings' shows them", backend->name, name);
    return false;
}

static bool is_own_setting(const char *name) {
    return strcmp(name, INPUT_CYCLE_SETTING) == 0;
}

static bool apply_input_cycle(runner_options *options, oc_backend_error *error) {
    const char *given = runner_setting_value(options, INPUT_CYCLE_SETTING);
    const char *text = given != NULL ? given : INPUT_CYCLE_DEFAULT;
    size_t digits = strspn(text, "0123456789");
    options->input_cycle = digits <= 9 && text[digits] == '\0' ? strtoull(text, NULL, 10) : 0;
    if (options->input_cycle == 0)
        snprintf(error->text, sizeof error->text, "%s takes 1..999999999, not '%s'",
                 INPUT_CYCLE_SETTING, text);
    return options->input_cycle > 0;
}

/* Prints the environment that the measured process needs, each entry ended by a NUL. */
static int export_settings(const runner_options *options) {
    const oc_backend_ops *backend = host_backend();
    oc_backend_error error = {0};
    for (size_t i = 0; i < options->setting_count; i++) {
        const runner_setting *s = &options->settings[i];
        if (is_own_setting(s->name) || host_is_core_setting(s->name))
            continue;
        if (!backend_knows(s->name, &error) ||
            (backend->export_setting != NULL &&
             !backend->export_setting(s->name, s->value, &error)))
            return refuse(STATUS_BAD_INPUT, error.text);
    }
    for (char **entry = environ; *entry != NULL; entry++)
        fwrite(*entry, strlen(*entry) + 1, 1, stdout);
    return STATUS_FINE;
}

static bool apply_settings(const runner_options *options, oc_backend_error *error) {
    for (size_t i = 0; i < options->setting_count; i++) {
        const runner_setting *s = &options->settings[i];
        if (is_own_setting(s->name))
            continue;
        bool applied = host_is_core_setting(s->name)
                           ? host_apply_core_setting(s->name, s->value, error)
                           : backend_knows(s->name, error) &&
                                 host_backend()->apply_setting(s->name, s->value, error);
        if (!applied)
            return false;
    }
    return true;
}

static const wl_workload *workload_named(const char *name) {
    const wl_workload *workload;
    for (size_t i = 0; (workload = wl_workload_at(i)) != NULL; i++)
        if (strcmp(workload->name, name) == 0)
            break;
    return workload;
}

/* Stops at the first failure: the heap may be damaged, so the driver starts a new process. */
static int measure_all(const runner_options *options, const runner_mode *mode) {
    static sample current;
    for (int i = 0; i < options->workload_count; i++) {
        const wl_workload *workload = workload_named(options->workloads[i]);
        if (workload == NULL)
            return refuse(STATUS_BAD_INPUT, "this runner has no such workload");
        sample_init(&current, workload, options);
        bool succeeded = mode->measure(&current);
        sample_print(&current, succeeded);
        if (!succeeded)
            return STATUS_FAILED;
        if (current.abandoned)
            _exit(ferror(stdout) ? STATUS_FAILED : STATUS_FINE);
    }
    return STATUS_FINE;
}

static int dispatch(runner_options *options, const runner_mode *modes) {
    if (strcmp(options->mode, "describe") == 0) {
        describe_runner();
        return STATUS_FINE;
    }
    if (strcmp(options->mode, "export") == 0)
        return export_settings(options);

    oc_backend_error error = {0};
    if (!apply_input_cycle(options, &error) || !apply_settings(options, &error))
        return refuse(STATUS_BAD_INPUT, error.text);
    if (!host_prove(options, &error))
        return refuse(STATUS_FAILED, error.text);
    if (strcmp(options->mode, "check") == 0) {
        describe_traits();
        return STATUS_FINE;
    }
    for (const runner_mode *mode = modes; mode->name != NULL; mode++)
        if (strcmp(options->mode, mode->name) == 0)
            return measure_all(options, mode);
    return refuse(STATUS_BAD_INPUT, "this runner has no such mode");
}

int runner_main(int argc, char **argv, const runner_mode *modes) {
    /* stdio would take its buffer from the heap under test. */
    static char output_buffer[1 << 14];
    setvbuf(stdout, output_buffer, _IOFBF, sizeof output_buffer);

    runner_options options;
    if (!runner_options_parse(argc, argv, &options))
        return refuse(STATUS_BAD_INPUT, "this program is started by objbench; see objbench --help");
    int status = dispatch(&options, modes);
    return fflush(stdout) == 0 ? status : STATUS_FAILED;
}
