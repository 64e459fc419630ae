/* What a result must carry to be understood later: the machine, the build and the plan. */
#include "measure.h"

#include "input_identity.h"
#include "resources.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static void set_printed(results_run *run, const char *key, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

static void set_printed(results_run *run, const char *key, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    results_set_context(run, key, text);
}

/* The first group of `pattern` in a file of the kernel's, or NULL. */
static char *find_in_file(const char *path, const char *pattern) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

void measure_describe_machine(const installation *install, results_run *run) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *date = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
    g_autofree char *cpu = find_in_file("/proc/cpuinfo", "^model name\\s*: (.+)$");
    g_autofree char *huge_pages =
        find_in_file("/sys/kernel/mm/transparent_hugepage/enabled", "\\[(\\w+)\\]");
    g_autofree char *os = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    struct utsname system;
    uname(&system);

    results_set_context(run, "date", date);
    results_set_context(run, "host", system.nodename);
    results_set_context(run, "cpu", cpu != NULL ? cpu : system.machine);
    set_printed(run, "cores", "%u", resources_cores());
    set_printed(run, "memory", "%ld MiB", sysconf(_SC_PHYS_PAGES) * getpagesize() >> 20);
    set_printed(run, "kernel", "%s %s %s", system.sysname, system.release, system.machine);
    results_set_context(run, "os", os);
    results_set_context(run, "huge_pages", huge_pages != NULL ? huge_pages : "unavailable");
    if (install == NULL)
        return;
    results_set_context(run, "compiler", install->compiler);
    results_set_context(run, "build_type", install->build_type);
    results_set_context(run, "commit", install->commit);
    if (*install->commit_date != '\0') {
        results_set_context(run, "commit_date", install->commit_date);
        results_set_context(run, "commit_depth", install->commit_depth);
    }
    results_set_context(run, "objbench_version", install->version);
    if (!g_regex_match_simple("^Rel\\w+(, LTO)?$", install->build_type, 0, 0))
        results_add_warning(run, "This build (%s) is not meant for timing.", install->build_type);
}

results_run *measure_describe(const measure_plan *plan) {
    results_run *run = results_run_new();
    measure_describe_machine(((const arm *)plan->arms->pdata[0])->install, run);
    char scale[G_ASCII_DTOSTR_BUF_SIZE];
    results_set_context(run, "scale",
                        g_ascii_formatd(scale, sizeof scale, "%g", plan->options.scale));
    set_printed(run, "seed", "%" G_GUINT64_FORMAT, plan->options.seed);
    set_printed(run, "hash_seed", "%u", plan->options.hash_seed);
    if (plan->options.settle_ms > 0)
        set_printed(run, "settle", "%u ms", plan->options.settle_ms);
    if (plan->kinds & PASS_TIME)
        results_set_context(run, "timing", timing_name(plan->timing));
    if (plan->options.paced)
        results_set_context(run, "paced", "yes");

    for (guint i = 0; i < plan->arms->len; i++)
        arm_store(plan->arms->pdata[i], run);
    arms_store_environment(plan->arms, run);
    arms_store_differences(plan->arms, plan->jobs, run);
    inputs_describe(plan->jobs, run);
    jobs_describe(plan->jobs, run);
    return run;
}
