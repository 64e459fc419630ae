#include "run_request.h"

#include "resources.h"

#include <math.h>

/* With the report, that is under five minutes. */
enum { DEFAULT_BUDGET_S = 270 };
/* What every large workload gets in a run of the whole suite, before the budget is shared out. */
enum { SUITE_OWN_ROUNDS = 3 };
enum { QUICK_ONE_IN = 5, QUICK_LEAST = 2 };

static bool parse_kinds(const char *list, unsigned *kinds, GError **error) {
    if (list == NULL)
        return true;
    *kinds = 0;
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name != NULL; name++) {
        pass_kind kind = PASS_TIME;
        while (kind < PASS_FIXED && !g_str_equal(pass_name(kind), g_strstrip(*name)))
            kind <<= 1;
        *kinds |= kind;
    }
    return (*kinds != 0 && !(*kinds & PASS_FIXED)) ||
           fail_input(error,
                      "--measure takes some of time,memory,count,breakdown,latency, not '%s'",
                      list);
}

static void set_budget(measure_request *request) {
    const cli_options *options = &request->options;
    measure_plan *plan = &request->plan;
    if (!isnan(options->budget_s)) {
        plan->budget_s = options->budget_s;
        plan->budget_cuts = true;
    } else if (!measure_request_names_work(request) && !options->quick && options->rounds == 0 &&
               options->scale == 0) {
        plan->budget_s = DEFAULT_BUDGET_S;
        plan->own_rounds = SUITE_OWN_ROUNDS;
    }
}

bool run_request_read(const cli_command *command, int argc, char **argv, measure_request *request,
                      shard *part, GError **error) {
    g_autofree char *part_text = NULL, *kinds = NULL, *timing = NULL, *cores = NULL,
                    *min_time = NULL, *settle = NULL, *seed = NULL;
    gboolean paced = FALSE;
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        {"shard", 0, 0, text, &part_text, "Run the Ith of N parts; 'report' merges them", "I/N"},
        {"measure", 0, 0, text, &kinds,
         "Some of time,memory,count,breakdown,latency (default: all)", "KINDS"},
        {"timing", 0, 0, text, &timing, "turns (the default), or plain: one process after another",
         "METHOD"},
        {"cores", 0, 0, text, &cores, "Measure different workloads on this many cores (default: 2)",
         "N"},
        {"min-time", 0, 0, text, &min_time, "Least time for one sample", "MS"},
        {"settle", 0, 0, text, &settle, "Also read RSS this long after the last free", "MS"},
        {"paced", 0, 0, G_OPTION_ARG_NONE, &paced,
         "Measure a trace's memory at the program's own pace", NULL},
        {"seed", 0, 0, text, &seed, "Seed of the workloads' inputs (default: 1)", "N"},
        {0}};
    if (!measure_request_read(command, entries, &argc, &argv, request, error))
        return false;
    if (argc > 1)
        return fail_input(error, "run takes no operand; did you mean --workloads '%s'?", argv[1]);

    set_budget(request);
    measure_plan *plan = &request->plan;
    plan->shortens_long_programs = !plan->rounds_named;
    plan->kinds |= PASS_BREAKDOWN | PASS_LATENCY;
    pass_options *options = &plan->options;
    options->paced = paced;
    guint input_seed = (guint)options->seed;
    bool parsed =
        (part_text == NULL || shard_parse(part_text, part, error)) &&
        parse_kinds(kinds, &plan->kinds, error) && timing_parse(timing, &plan->timing, error) &&
        cli_parse_count("--cores", cores, 1, 64, &plan->lanes, error) &&
        cli_parse_number("--min-time", min_time, 0.01, 10000, &options->min_time_ms, error) &&
        cli_parse_count("--settle", settle, 0, 600000, &options->settle_ms, error) &&
        cli_parse_count("--seed", seed, 0, G_MAXUINT32, &input_seed, error);
    plan->lanes = MIN(plan->lanes, resources_lanes());
    options->seed = input_seed;
    return parsed;
}

/* The middles of a few equal parts of its group. */
static bool is_sampled(const GPtrArray *jobs, const job *work) {
    g_autofree char *group = results_group_of(work->name);
    guint place = 0, size = 0;
    for (guint i = 0; i < jobs->len; i++) {
        g_autofree char *other = results_group_of(((const job *)jobs->pdata[i])->name);
        place = jobs->pdata[i] == work ? size : place;
        size += g_str_equal(group, other);
    }
    guint parts = MAX(size / QUICK_ONE_IN, QUICK_LEAST);
    for (guint part = 0; part < parts; part++)
        if (place == (2 * part + 1) * size / (2 * parts))
            return true;
    return false;
}

static bool are_read_together(const job *a, const job *b) {
    const char *series = a->workload->series;
    return a == b || (series != NULL && g_strcmp0(series, b->workload->series) == 0) ||
           g_strcmp0(a->workload->unboxes, b->name) == 0 ||
           g_strcmp0(b->workload->unboxes, a->name) == 0;
}

guint run_request_sample_jobs(measure_request *request) {
    GPtrArray *jobs = request->jobs;
    guint all = jobs->len;
    if (!request->options.quick || measure_request_names_work(request))
        return 0;
    g_autofree bool *kept = g_new0(bool, all);
    for (guint i = 0; i < all; i++)
        if (is_sampled(jobs, jobs->pdata[i]))
            for (guint k = 0; k < all; k++)
                kept[k] |= are_read_together(jobs->pdata[i], jobs->pdata[k]);
    for (guint i = all; i-- > 0;)
        if (!kept[i])
            g_ptr_array_remove_index(jobs, i);
    return all - jobs->len;
}
