#include "run_sections.h"

#include "hash_quality.h"
#include "section.h"
#include "trace_summary.h"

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
    return trace_summaries_add(request->plan.jobs, run, error);
}
