#include "run_sections.h"

#include "hash_quality.h"
#include "section.h"
#include "trace_summary.h"

static gboolean add_traces(const GPtrArray *jobs, results_run *run, GError **error) {
    for (guint i = 0; i < jobs->len; i++) {
        const job *work = jobs->pdata[i];
        if (!work->workload->reads_trace)
            continue;
        json_object *summary = trace_summarise(work->input, error);
        if (summary == NULL)
            return FALSE;
        if (results_section(run, "traces") == NULL)
            results_set_section(run, "traces", json_object_new_object());
        json_object_object_add(results_section(run, "traces"), work->name, summary);
    }
    return TRUE;
}

/* The survey has inputs of its own, so it goes only with the whole suite or a user's hash, and in
 * one shard. */
static gboolean wants_survey(const measure_request *request, shard part) {
    return (!measure_request_names_work(request) || request->options.hashes != NULL) &&
           part.index <= 1;
}

gboolean run_sections_add(const measure_request *request, shard part, results_run *run,
                          GError **error) {
    if (wants_survey(request, part)) {
        json_object *survey =
            hash_quality_survey(request->install, &request->extras, request->options.quick, error);
        if (survey == NULL)
            return FALSE;
        results_set_section(run, HASH_QUALITY_SECTION, survey);
    }
    if (request->options.traces != NULL) {
        g_autofree char *count = g_strdup_printf("%u", g_strv_length(request->options.traces));
        results_set_context(run, USER_TRACES_KEY, count);
    }
    return add_traces(request->plan.jobs, run, error);
}
