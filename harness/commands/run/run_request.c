#include "run_request.h"

#include "resources.h"

/* With the report, that is under five minutes. */
enum { DEFAULT_BUDGET_S = 270 };

static gboolean parse_kinds(const char *list, unsigned *kinds, GError **error) {
    if (list == NULL)
        return TRUE;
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

gboolean run_request_parse(const cli_command *command, int argc, char **argv, run_request *request,
                           GError **error) {
    g_autofree char *part = NULL, *kinds = NULL, *rounds = NULL, *scale = NULL, *min_time = NULL,
                    *settle = NULL, *seed = NULL, *hash_seed = NULL, *timeout = NULL,
                    *budget = NULL, *timing = NULL, *cores = NULL;
    gboolean paced = FALSE;
    const GOptionArg text = G_OPTION_ARG_FILENAME, texts = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionEntry entries[] = {
        {"arms", 0, 0, text, &request->arms, "Arms, each NAME[:setting=value...] (default: all)",
         "A,B"},
        {"workloads", 0, 0, text, &request->workloads, "Workloads or groups (default: all)",
         "GLOBS"},
        {"quick", 0, 0, G_OPTION_ARG_NONE, &request->quick,
         "Fewer rounds and a twentieth of the sizes; the same arms", NULL},
        {"keys", 0, 0, text, &request->keys, "Run the keys workloads on this file", "FILE"},
        {"trace", 0, 0, texts, &request->traces, "Replay this recording; may be repeated", "FILE"},
        {"allocator", 0, 0, texts, &request->allocators,
         "Add the arms NAME and NAME-nofreelist; may be repeated", "NAME=LIB.so"},
        {"shard", 0, 0, text, &part, "Run the Ith of N parts; 'report' merges them", "I/N"},
        {"out", 0, 0, text, &request->out, "Output folder (default: a new one under results/)",
         "DIR"},
        {"measure", 0, 0, text, &kinds,
         "Some of time,memory,count,breakdown,latency (default: all)", "KINDS"},
        {"rounds", 0, 0, text, &rounds, "Timed rounds of every workload", "N"},
        {"budget", 0, 0, text, &budget,
         "Add rounds, or drop late ones of large workloads, to end by then; 0 neither", "SECONDS"},
        {"timing", 0, 0, text, &timing, "turns (the default), or plain: one process after another",
         "METHOD"},
        {"cores", 0, 0, text, &cores, "Measure different workloads on this many cores (default: 2)",
         "N"},
        {"scale", 0, 0, text, &scale, "Multiply the sizes of the large workloads", "X"},
        {"min-time", 0, 0, text, &min_time, "Least time for one sample", "MS"},
        {"settle", 0, 0, text, &settle, "Also read RSS this long after the last free", "MS"},
        {"paced", 0, 0, G_OPTION_ARG_NONE, &paced,
         "Measure a trace's memory at the program's own pace", NULL},
        {"seed", 0, 0, text, &seed, "Seed of the workloads' inputs (default: 1)", "N"},
        {"hash-seed", 0, 0, text, &hash_seed, "As PYTHONHASHSEED (default: 0)", "N"},
        {"timeout", 0, 0, text, &timeout,
         "Take a runner for hung after this long; 0 never (default: 120)", "SECONDS"},
        {0}};
    if (!cli_parse(command, entries, &argc, &argv, error))
        return FALSE;
    if (argc > 1)
        return fail_input(error, "run takes no operand; did you mean --workloads '%s'?", argv[1]);

    measure_plan *plan = &request->plan;
    *plan = measure_defaults(request->quick);
    plan->kinds |= PASS_BREAKDOWN | PASS_LATENCY;
    pass_options *options = &plan->options;
    options->paced = paced;
    gboolean is_whole_suite = !request->workloads && !request->keys && !request->traces;
    plan->budget_s =
        is_whole_suite && !request->quick && rounds == NULL && scale == NULL ? DEFAULT_BUDGET_S : 0;
    plan->budget_cuts = budget != NULL;
    guint input_seed = (guint)options->seed;
    gboolean parsed =
        (part == NULL || shard_parse(part, &request->part, error)) &&
        parse_kinds(kinds, &plan->kinds, error) && timing_parse(timing, &plan->timing, error) &&
        cli_parse_count("--cores", cores, 1, resources_lanes(), &plan->lanes, error) &&
        cli_parse_count("--rounds", rounds, 1, 1000, &plan->shared_rounds, error) &&
        cli_parse_count("--rounds", rounds, 1, 1000, &plan->own_rounds, error) &&
        cli_parse_number("--budget", budget, 0, 1e6, &plan->budget_s, error) &&
        cli_parse_number("--scale", scale, 0.001, 100, &options->scale, error) &&
        cli_parse_number("--min-time", min_time, 0.01, 10000, &options->min_time_ms, error) &&
        cli_parse_count("--settle", settle, 0, 600000, &options->settle_ms, error) &&
        cli_parse_count("--seed", seed, 0, G_MAXUINT32, &input_seed, error) &&
        cli_parse_count("--hash-seed", hash_seed, 0, G_MAXUINT32, &options->hash_seed, error) &&
        cli_parse_number("--timeout", timeout, 0, 1e6, &options->timeout_s, error);
    options->seed = input_seed;
    return parsed;
}

void run_request_clear(run_request *request) {
    g_free(request->arms);
    g_free(request->workloads);
    g_free(request->keys);
    g_free(request->out);
    g_strfreev(request->traces);
    g_strfreev(request->allocators);
}
