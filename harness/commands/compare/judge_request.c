#include "judge_request.h"

#include <math.h>

bool judge_request_parse(const cli_command *command, const GOptionEntry *own, int *argc,
                         char ***argv, judge_request *request, GError **error) {
    g_auto(GStrv) specs = NULL;
    g_autofree char *rss_floor = NULL;
    gboolean strict = FALSE;
    const GOptionEntry judging[] = {
        {"threshold", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &specs,
         "Allow this change, or 'off'; may repeat (time=10 wall_time=10 instructions=1 rss=3 counts=0). For a "
         "counter of Google Benchmark, end with what is better: items_per_second=5:higher",
         "METRIC[:GLOB]=PERCENT"},
        {"rss-floor", 0, 0, G_OPTION_ARG_FILENAME, &rss_floor,
         "Always allow RSS to grow by this much (256, or more with over 2 CPUs)", "KIB"},
        {"strict", 0, 0, G_OPTION_ARG_NONE, &strict,
         "Fail on unresolved rows and missing metrics too", NULL},
    };
    g_autoptr(GArray) entries = g_array_new(TRUE, FALSE, sizeof(GOptionEntry));
    g_array_append_vals(entries, judging, G_N_ELEMENTS(judging));
    for (; own->long_name != NULL; own++)
        g_array_append_vals(entries, own, 1);

    double floor_kib = NAN;
    if (!cli_read_options(command, &g_array_index(entries, GOptionEntry, 0), argc, argv,
                          &request->shared, error) ||
        !cli_parse_number("--rss-floor", rss_floor, 0, 1e9, &floor_kib, error))
        return false;
    request->strict = strict;
    request->thresholds = gate_thresholds_parse((const char *const *)specs, error);
    if (request->thresholds != NULL)
        request->thresholds->rss_floor_bytes = floor_kib * 1024;
    return request->thresholds != NULL;
}

void judge_request_clear(judge_request *request) {
    cli_options_clear(&request->shared);
    g_clear_pointer(&request->thresholds, gate_thresholds_free);
}

compare_options judge_request_options(const judge_request *request) {
    return (compare_options){.thresholds = request->thresholds,
                             .workloads = request->shared.workloads,
                             .arms = request->shared.arms,
                             .strict = request->strict};
}

comparison *judge_stored_runs(const results_run *old, const results_run *new,
                              const compare_options *options, GError **error) {
    if (!compare_check_names(old, new, options, error))
        return NULL;
    g_autoptr(comparison) verdicts = compare_runs(old, new, options);
    if (verdicts->unmet_threshold == NULL)
        return g_steal_pointer(&verdicts);
    (void)fail_input(error, "--threshold %s: neither side has that metric on those benchmarks",
                     verdicts->unmet_threshold);
    return NULL;
}
