#include "judge_request.h"

gboolean judge_request_parse(const cli_command *command, const GOptionEntry *own, int *argc,
                             char ***argv, judge_request *request, GError **error) {
    const GOptionEntry shared[] = {
        {"arms", 0, 0, G_OPTION_ARG_FILENAME, &request->arms, "Judge only these arms", "A,B"},
        {"workloads", 0, 0, G_OPTION_ARG_FILENAME, &request->workloads,
         "Judge only these workloads", "GLOBS"},
        {"threshold", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request->threshold_specs,
         "Allow this change, or 'off'; may repeat (time=10 instructions=1 rss=3 counts=0)",
         "METRIC[:GLOB]=PERCENT"},
        {"rss-floor", 0, 0, G_OPTION_ARG_FILENAME, &request->rss_floor,
         "Always allow RSS to grow by this much (" G_STRINGIFY(GATE_RSS_FLOOR_KIB) ")", "KIB"},
        {"strict", 0, 0, G_OPTION_ARG_NONE, &request->strict,
         "Fail on inconclusive rows and missing metrics too", NULL},
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &request->out,
         "Write the report, its plots, JUnit XML and a Markdown summary here", "DIR"},
    };
    g_autoptr(GArray) entries = g_array_new(TRUE, FALSE, sizeof(GOptionEntry));
    g_array_append_vals(entries, shared, G_N_ELEMENTS(shared));
    for (; own->long_name != NULL; own++)
        g_array_append_vals(entries, own, 1);

    double floor_kib = GATE_RSS_FLOOR_KIB;
    if (!cli_parse(command, &g_array_index(entries, GOptionEntry, 0), argc, argv, error) ||
        !cli_parse_number("--rss-floor", request->rss_floor, 0, 1e9, &floor_kib, error))
        return FALSE;
    request->thresholds =
        gate_thresholds_parse((const char *const *)request->threshold_specs, error);
    if (request->thresholds != NULL)
        request->thresholds->rss_floor_bytes = floor_kib * 1024;
    return request->thresholds != NULL;
}

void judge_request_clear(judge_request *request) {
    g_free(request->workloads);
    g_free(request->arms);
    g_free(request->out);
    g_free(request->rss_floor);
    g_strfreev(request->threshold_specs);
    g_clear_pointer(&request->thresholds, gate_thresholds_free);
}

compare_options judge_request_options(const judge_request *request) {
    return (compare_options){.thresholds = request->thresholds,
                             .workloads = request->workloads,
                             .arms = request->arms,
                             .strict = request->strict};
}
