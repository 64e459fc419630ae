#include "live_accuracy.h"

#include "prediction.h"

#include <math.h>

const char *live_trace_name(const results_run *run) {
    for (guint i = 0; i < run->workloads->len; i++)
        if (results_workload_at(run, i)->replays_trace)
            return results_workload_at(run, i)->name;
    return NULL;
}

static const results_row *replay_row(const results_run *run, const char *arm) {
    const char *trace = live_trace_name(run);
    return trace != NULL ? results_find_row(run, trace, arm) : NULL;
}

live_prediction live_predict(const results_run *run, const char *arm, const char *metric) {
    live_prediction self = {.predicted = estimate_median(replay_row(run, arm), metric),
                            .real = live_median(run, arm, metric),
                            .real_min = NAN,
                            .real_max = NAN};
    self.error = self.real > 0 ? self.predicted / self.real - 1 : NAN;
    const results_series *series = results_find_series(live_row(run, arm), metric);
    for (guint i = 0; !isnan(self.real) && i < series->samples->len; i++) {
        self.real_min = fmin(self.real_min, results_sample_at(series, i).value);
        self.real_max = fmax(self.real_max, results_sample_at(series, i).value);
    }
    return self;
}

char *live_prediction_obstacle(const results_run *run) {
    live_prediction peak = live_predict(run, RESULTS_REFERENCE_ARM, METRIC_PEAK_RSS);
    double calls_error = live_predict(run, RESULTS_REFERENCE_ARM, METRIC_CALLS).error;
    if (isnan(peak.predicted))
        return NULL;
    if (fabs(calls_error) > LIVE_LARGE_ERROR)
        return g_strdup_printf(
            "the trace's allocator calls are %+.0f%% from the program's. It may be "
            "cut short, or of another command or input; record it again",
            100 * calls_error);
    char *obstacle = prediction_obstacle(run, live_trace_name(run));
    if (obstacle != NULL || isnan(peak.real) || prediction_explains(peak.real, peak.predicted))
        return obstacle;
    return g_strdup_printf(
        "the replay explains only %.0f%% of what the program gained in these runs",
        floor(100 * fmax(peak.predicted, 0) / peak.real));
}

static double predicted_cpu(const results_run *run, const char *arm) {
    return predict_cpu_ratio(replay_row(run, arm), replay_row(run, RESULTS_REFERENCE_ARM),
                             live_median(run, RESULTS_REFERENCE_ARM, METRIC_TIME))
        .value;
}

live_gap live_predict_gap(const results_run *run, const char *arm, const char *other) {
    live_gap gap = {.arm = arm,
                    .other = other,
                    .real = estimate_ratio(live_row(run, arm), live_row(run, other), METRIC_TIME),
                    .predicted = predicted_cpu(run, arm) / predicted_cpu(run, other)};
    if (fabs(log(gap.real.value)) < log1p(PREDICTION_CLOSE_GAP))
        gap.verdict = GAP_TOO_CLOSE;
    else if (!(gap.real.low > 1 || gap.real.high < 1))
        gap.verdict = GAP_IN_NOISE;
    else
        gap.verdict = (gap.real.value - 1) * (gap.predicted - 1) > 0 ? GAP_CORRECT : GAP_WRONG;
    return gap;
}

const char *live_gap_verdict_name(live_gap_verdict verdict) {
    static const char *const names[] = {[GAP_TOO_CLOSE] = "too close to call",
                                        [GAP_IN_NOISE] = "lost in noise",
                                        [GAP_CORRECT] = "correct",
                                        [GAP_WRONG] = "wrong"};
    return names[verdict];
}

live_ordering live_order(const results_run *run) {
    live_ordering ordering = {.gaps = g_array_new(FALSE, FALSE, sizeof(live_gap))};
    for (guint a = 0; a < run->arms->len; a++) {
        for (guint b = 0; b < a; b++) {
            live_gap gap =
                live_predict_gap(run, results_arm_at(run, a)->name, results_arm_at(run, b)->name);
            if (isnan(gap.real.value) || isnan(gap.predicted))
                continue;
            g_array_append_val(ordering.gaps, gap);
            ordering.verdicts[gap.verdict]++;
        }
    }
    return ordering;
}

void live_ordering_clear(live_ordering *ordering) {
    g_array_unref(ordering->gaps);
}

double live_explained_share(const results_run *run) {
    return live_predict(run, RESULTS_REFERENCE_ARM, METRIC_PEAK_RSS).predicted /
           live_median(run, RESULTS_REFERENCE_ARM, METRIC_PROCESS_PEAK);
}
