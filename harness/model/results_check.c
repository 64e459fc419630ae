#include "results_check.h"

#include "errors.h"
#include "estimate.h"
#include "metric.h"

#include <math.h>

/* The parts of a breakdown are differences of an allocator's own statistics, which count the free
 * space that it had before set-up. */
#define PART_SLACK_BYTES (4.0 * 1024 * 1024)

typedef enum { POSSIBLE, DOUBTED, IMPOSSIBLE } plausibility;

static plausibility of_shrinking(const results_row *row, const char *metric, double bytes) {
    double whole_program = estimate_median(row, METRIC_PROCESS_PEAK_RSS);
    if (!isnan(whole_program))
        return bytes <= whole_program ? POSSIBLE : IMPOSSIBLE;
    if (g_str_equal(metric, METRIC_PEAK_RSS))
        return IMPOSSIBLE;
    double held = estimate_median(row, METRIC_STARTUP_RSS);
    return isnan(held) ? DOUBTED : bytes <= held ? POSSIBLE : IMPOSSIBLE;
}

static plausibility of_value(const results_row *row, const char *metric, metric_range range,
                             double value) {
    if (value > 0 || range == RANGE_ANY)
        return POSSIBLE;
    if (value == 0)
        return range == RANGE_POSITIVE ? DOUBTED : POSSIBLE;
    if (range == RANGE_PART)
        return -value <= PART_SLACK_BYTES ? POSSIBLE : DOUBTED;
    return range == RANGE_GROWTH ? of_shrinking(row, metric, -value) : IMPOSSIBLE;
}

/* Withholds what is doubted, and returns what is impossible as text to free, or NULL. */
static char *check_row(results_row *row, GPtrArray *withheld) {
    for (guint s = 0; row->error == NULL && s < row->series->len; s++) {
        results_series *series = row->series->pdata[s];
        double least = INFINITY;
        for (guint i = 0; i < series->samples->len; i++)
            least = fmin(least, results_sample_at(series, i).value);
        if (least > 0)
            continue;
        plausibility verdict =
            of_value(row, series->metric, metric_facts_of(series->metric)->range, least);
        if (verdict == IMPOSSIBLE)
            return g_strdup_printf("%s is %.10g, which cannot be true", series->metric, least);
        if (verdict == DOUBTED) {
            series->is_withheld = true;
            g_ptr_array_add(withheld,
                            g_strdup_printf("`%s` of `%s` on `%s`, which is %.10g", series->metric,
                                            row->workload, row->arm, least));
        }
    }
    return NULL;
}

static void warn_of_withheld(results_run *run, const GPtrArray *withheld) {
    if (withheld->len > 0)
        results_add_warning(run, "%u figure%s cannot be right and %s left out, such as %s.",
                            withheld->len, withheld->len == 1 ? "" : "s",
                            withheld->len == 1 ? "is" : "are", (char *)withheld->pdata[0]);
}

void results_warn_of_keys_left_out(results_run *run, const results_row *row, double left_out) {
    if (left_out > 0)
        results_add_warning(
            run,
            "`%s` leaves out %.0f of %.0f keys, because so many share a hash. Its time per key is far below that of the whole file; `objbench keys` says why.",
            row->workload, left_out, left_out + (double)row->operations);
}

static void warn_of_keys_left_out(results_run *run) {
    for (guint i = 0; i < run->rows->len; i++) {
        const results_row *row = results_row_at(run, i);
        results_warn_of_keys_left_out(run, row, estimate_median(row, METRIC_KEYS_LEFT_OUT));
    }
}

bool results_check_measured(results_run *run, GError **error) {
    g_autoptr(GPtrArray) withheld = g_ptr_array_new_with_free_func(g_free);
    const results_row *failed = NULL;
    for (guint i = 0; i < run->rows->len; i++) {
        results_row *row = results_row_at(run, i);
        char *cause = check_row(row, withheld);
        if (cause != NULL) {
            row->error = cause;
            failed = row;
        }
    }
    warn_of_withheld(run, withheld);
    warn_of_keys_left_out(run);
    return failed == NULL ||
           fail_run(error, "%s on %s failed: %s", failed->workload, failed->arm, failed->error);
}

static bool check_checksums(const results_run *run, GError **error) {
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < run->rows->len; i++) {
        results_row *row = results_row_at(run, i);
        if (row->error != NULL || row->checksum == NULL)
            continue;
        char *key =
            g_strconcat(row->workload, "\n", results_find_arm(run, row->arm)->checksum_class, NULL);
        const results_row *first = g_hash_table_lookup(firsts, key);
        g_hash_table_replace(firsts, key, row);
        if (first != NULL && !g_str_equal(first->checksum, row->checksum))
            return fail_input(
                error,
                "the checksum of '%s' is %s on '%s' and %s on '%s', so they did different work",
                row->workload, first->checksum, first->arm, row->checksum, row->arm);
    }
    return true;
}

bool results_check_stored(results_run *run, GError **error) {
    g_autoptr(GPtrArray) withheld = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < run->rows->len; i++) {
        results_row *row = results_row_at(run, i);
        g_autofree char *cause = check_row(row, withheld);
        if (cause != NULL)
            return fail_input(error, "rows[%u], '%s' on '%s': %s", i, row->workload, row->arm,
                              cause);
    }
    warn_of_withheld(run, withheld);
    warn_of_keys_left_out(run);
    return check_checksums(run, error);
}
