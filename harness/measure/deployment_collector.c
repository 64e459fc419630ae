#include "deployment_collector.h"

#include "errors.h"

bool collector_check_settings(const arm_spec *spec, GError **error) {
    const char *threshold = arm_spec_setting(spec, ARM_GC_THRESHOLD);
    const char *freeze = arm_spec_setting(spec, ARM_GC_FREEZE);
    if (threshold != NULL && !g_ascii_string_to_unsigned(threshold, 10, 0, G_MAXINT, NULL, NULL))
        return fail_input(error, ARM_GC_THRESHOLD " is a whole number up to %d, not '%s'", G_MAXINT,
                          threshold);
    return freeze == NULL || g_str_equal(freeze, WITNESS_FREEZE_AT_FORK) ||
           g_str_equal(freeze, WITNESS_FREEZE_AT_EXIT) ||
           fail_input(error, ARM_GC_FREEZE " is fork or exit, not '%s'", freeze);
}

bool collector_is_tuned(const arm_spec *spec) {
    return arm_spec_setting(spec, ARM_GC_THRESHOLD) != NULL ||
           arm_spec_setting(spec, ARM_GC_FREEZE) != NULL;
}

static GStrv set_or_unset(GStrv environment, const char *name, const char *value) {
    return value != NULL ? g_environ_setenv(environment, name, value, true)
                         : g_environ_unsetenv(environment, name);
}

GStrv collector_environment(const arm_spec *spec, GStrv environment) {
    environment = set_or_unset(environment, WITNESS_THRESHOLD_VARIABLE,
                               arm_spec_setting(spec, ARM_GC_THRESHOLD));
    return set_or_unset(environment, WITNESS_FREEZE_VARIABLE,
                        arm_spec_setting(spec, ARM_GC_FREEZE));
}

char *collector_refute(const arm_spec *spec, const testimony *told) {
    const char *threshold = arm_spec_setting(spec, ARM_GC_THRESHOLD);
    if (threshold != NULL && told->first_gc_threshold != g_ascii_strtoll(threshold, NULL, 10))
        return g_strdup(ARM_GC_THRESHOLD " did not reach the program");
    if (threshold != NULL && told->gc_threshold != told->first_gc_threshold)
        return told->gc_threshold == 0
                   ? g_strdup("the program turns the collector off itself")
                   : g_strdup_printf("the program sets the collector's threshold itself, to %ld",
                                     told->gc_threshold);
    if (arm_spec_setting(spec, ARM_GC_FREEZE) != NULL && !told->will_freeze)
        return g_strdup(ARM_GC_FREEZE " did not reach the program");
    return NULL;
}

char *collector_line(const char *threshold, const char *freeze) {
    if (threshold == NULL && freeze == NULL)
        return NULL;
    bool at_exit = g_strcmp0(freeze, WITNESS_FREEZE_AT_EXIT) == 0;
    GString *line = g_string_new(freeze == NULL ? "import gc"
                                 : at_exit      ? "import atexit, gc"
                                                : "import functools, gc, os");
    if (threshold != NULL)
        g_string_append_printf(line, "; gc.set_threshold(%" G_GINT64_FORMAT ")",
                               g_ascii_strtoll(threshold, NULL, 10));
    /* Only before the first fork: a parent that froze at each would keep its garbage for ever. */
    if (freeze != NULL)
        g_string_append(line, at_exit ? "; atexit.register(gc.freeze)"
                                      : "; os.register_at_fork(before=functools.cache(gc.freeze))");
    return g_string_free(line, false);
}
