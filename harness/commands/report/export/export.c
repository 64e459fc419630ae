#include "writer.h"

#include "errors.h"

#include <string.h>

#define HEADLINE_METRICS                                                                           \
    METRIC_TIME "," METRIC_PEAK_RSS "," METRIC_AFTER_FREE_RSS "," METRIC_AFTER_PURGE_RSS           \
                "," METRIC_SETTLED_RSS "," METRIC_CALLS_PER_OP ",freelist_hits"

static const export_format formats[] = {
    {"google-benchmark", HEADLINE_METRICS, "each entry of this format needs a time",
     export_google_benchmark},
    /* `pyperf compare_to` takes one geometric mean over a file, whatever the units. */
    {"pyperf", METRIC_TIME, "pyperf takes only values above 0", export_pyperf},
    {"bencher", HEADLINE_METRICS, NULL, export_bencher},
    {"github-smaller", HEADLINE_METRICS, NULL, export_github_smaller},
    {"github-bigger", HEADLINE_METRICS, "a time of 0 has no rate", export_github_bigger},
};

const export_format *export_find_format(const char *name, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (strcmp(formats[i].name, name) == 0)
            return &formats[i];
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", formats[i].name);
    }
    (void)fail_input(error, "there is no format '%s'; the formats are %s", name, names->str);
    return NULL;
}

const char *export_direction(const char *metric) {
    return metric_direction_of(metric) == LOWER_IS_BETTER ? "lower is better" : "higher is better";
}

char *export_entry_name(const export_row *row, const char *metric) {
    return strcmp(metric, METRIC_TIME) == 0 ? g_strdup(row->name)
                                            : g_strconcat(row->name, ":", metric, NULL);
}

void export_add_count(json_object *object, const char *key, const char *text) {
    guint64 count;
    if (text != NULL && g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &count, NULL))
        json_add_number(object, key, (double)count);
}

static void free_row(void *data) {
    export_row *row = data;
    g_free(row->name);
    g_ptr_array_unref(row->series);
    g_free(row);
}

static export_row *pick_series(const export_format *format, const selection *picked,
                               const results_row *row) {
    export_row *entry = g_new0(export_row, 1);
    entry->row = row;
    /* Files of one arm each then have the same names, so other tools can compare the arms. */
    entry->name = g_strcmp0(picked->arms, row->arm) == 0
                      ? g_strdup(row->workload)
                      : g_strconcat(row->workload, "/", row->arm, NULL);
    entry->series = g_ptr_array_new();
    for (guint i = 0; row->error == NULL && i < row->series->len; i++) {
        results_series *series = row->series->pdata[i];
        if (!series->is_withheld &&
            selection_has_metric(picked, format->usual_metrics, series->metric))
            g_ptr_array_add(entry->series, series);
    }
    return entry;
}

char *export_run(const export_format *format, const results_run *run, const selection *picked,
                 GPtrArray *omissions, GError **error) {
    g_autoptr(GPtrArray) picked_rows = selection_rows(picked, run);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(free_row);
    for (guint i = 0; i < picked_rows->len; i++)
        g_ptr_array_add(rows, pick_series(format, picked, picked_rows->pdata[i]));

    export_job job = {.run = run, .rows = rows};
    g_autoptr(json_object) root = format->write(&job);
    if (job.written == 0) {
        (void)fail_input(error, "there is nothing to write as %s: %s", format->name,
                         job.left_out > 0 ? format->limit
                                          : "no picked row has a metric that it takes");
        return NULL;
    }
    if (job.left_out > 0)
        g_ptr_array_add(omissions,
                        g_strdup_printf("%s leaves out %u of %u entries: %s", format->name,
                                        job.left_out, job.left_out + job.written, format->limit));
    return json_to_indented_text(root);
}
