/* The one way from a runner's sample to a row: failures, and the checksums that must agree. */
#include "measure.h"

#include "errors.h"
#include "metric.h"
#include "results_check.h"

#include <string.h>

static void fail_row(measure_tally *tally, results_row *row, const char *reason) {
    if (row->error != NULL)
        return;
    results_set_text(&row->error, reason);
    progress_say(tally->bar, "objbench: %s on %s failed: %s", row->workload, row->arm, reason);
    tally->failed_rows++;
}

bool measure_accept(measure_tally *tally, results_row *row, const pass_sample *sample) {
    if (sample->error != NULL) {
        tally->bad_input |= sample->bad_input;
        fail_row(tally, row, sample->error);
        return false;
    }
    g_autofree char *checksum =
        sample->lacks_checksum ? NULL
                               : g_strdup_printf("%016" G_GINT64_MODIFIER "x", sample->checksum);
    if (row->checksum != NULL && checksum != NULL && strcmp(row->checksum, checksum) != 0) {
        fail_row(tally, row, "the checksum changed from one process to the next");
        return false;
    }
    results_set_text(&row->checksum, checksum);
    row->operations = sample->operations;
    results_warn_of_keys_left_out(tally->run, row,
                                  pass_sample_metric(sample, METRIC_KEYS_LEFT_OUT));
    return true;
}

/* The row whose checksum the others of its class must match: real CPython's, else the first. */
static const results_row *oracle_row(const measure_plan *plan, const results_run *run,
                                     const job *work, const arm *self) {
    const results_row *oracle = NULL;
    for (guint a = 0; a < plan->arms->len; a++) {
        const arm *other = plan->arms->pdata[a];
        const results_row *row = results_find_row(run, work->name, other->name);
        if (row == NULL || row->error != NULL || row->checksum == NULL ||
            other->install != self->install ||
            strcmp(other->checksum_class, self->checksum_class) != 0)
            continue;
        if (other->is_cpython)
            return row;
        oracle = oracle != NULL ? oracle : row;
    }
    return oracle;
}

static void compare_checksums(measure_tally *tally, const measure_plan *plan, const job *work) {
    for (guint a = 0; a < plan->arms->len; a++) {
        const arm *self = plan->arms->pdata[a];
        results_row *row = results_find_row(tally->run, work->name, self->name);
        if (row == NULL || row->error != NULL || row->checksum == NULL)
            continue;
        const results_row *oracle = oracle_row(plan, tally->run, work, self);
        if (strcmp(row->checksum, oracle->checksum) != 0) {
            g_autofree char *reason = g_strdup_printf("its checksum is %s, but that of %s is %s",
                                                      row->checksum, oracle->arm, oracle->checksum);
            fail_row(tally, row, reason);
        }
    }
}

/* They were added in the shuffled order of their first samples. */
static void put_rows_in_order(results_run *run) {
    guint placed = 0;
    for (guint w = 0; w < run->workloads->len; w++) {
        for (guint a = 0; a < run->arms->len; a++) {
            results_row *row = results_find_row(run, results_workload_at(run, w)->name,
                                                results_arm_at(run, a)->name);
            if (row != NULL)
                run->rows->pdata[placed++] = row;
        }
    }
}

bool measure_conclude(measure_tally *tally, const measure_plan *plan, GError **error) {
    jobs_describe(plan->jobs, tally->run);
    for (guint i = 0; i < plan->jobs->len; i++)
        compare_checksums(tally, plan, plan->jobs->pdata[i]);
    results_run *run = tally->run;
    put_rows_in_order(run);
    if (run->complete && tally->failed_rows > 0)
        g_set_error(error, OBJBENCH_ERROR, tally->bad_input ? EXIT_BAD_INPUT : EXIT_RUN_FAILED,
                    "%u of %u rows failed", tally->failed_rows, run->rows->len);
    return run->complete && tally->failed_rows == 0;
}
