#include "gate_verdict.h"

#include "stats.h"

#include <glib.h>
#include <math.h>

enum { FEWEST_TO_TRIM = 8 };

shift shift_of_summary(double mean, double deviation, size_t count) {
    double error = count > 1 ? deviation / sqrt((double)count) : NAN;
    return (shift){mean, error, (double)count - 1, count, false};
}

shift shift_of_samples(const double *values, size_t count) {
    if (count < FEWEST_TO_TRIM)
        return shift_of_summary(stats_mean(values, count), stats_deviation(values, count), count);
    size_t cut = count / 5;
    double n = (double)count, kept = (double)(count - 2 * cut);
    double lowest = stats_quantile(values, count, (double)cut / (n - 1));
    double highest = stats_quantile(values, count, 1 - (double)cut / (n - 1));
    g_autofree double *winsorised = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        winsorised[i] = CLAMP(values[i], lowest, highest);
    double mean = (n * stats_mean(winsorised, count) - (double)cut * (lowest + highest)) / kept;
    double error = stats_deviation(winsorised, count) * sqrt((n - 1) / (kept * (kept - 1)));
    return (shift){mean, error, kept - 1, count, false};
}

shift shift_of_range(const double *values, size_t count) {
    double lowest = stats_quantile(values, count, 0), highest = stats_quantile(values, count, 1);
    return (shift){(lowest + highest) / 2, (highest - lowest) / 2, NAN, count, true};
}

shift shift_between(shift old, shift new) {
    shift change = {.value = new.value - old.value, .count = MIN(old.count, new.count)};
    change.bounded = old.bounded && new.bounded;
    change.error = change.bounded ? old.error + new.error : hypot(old.error, new.error);
    change.degrees = 1 / (pow(old.error / change.error, 4) / old.degrees +
                          pow(new.error / change.error, 4) / new.degrees);
    return change;
}

double shift_margin(shift self, double tail) {
    if (self.bounded || self.error == 0)
        return self.error;
    return self.error * stats_t_quantile(1 - tail, self.degrees);
}

const char *verdict_name(verdict self) {
    static const char *const names[] = {
        [VERDICT_FAILED] = "failed",         [VERDICT_REGRESSED] = "regressed",
        [VERDICT_UNRESOLVED] = "unresolved", [VERDICT_MISSING] = "missing",
        [VERDICT_IMPROVED] = "improved",     [VERDICT_ADDED] = "added",
        [VERDICT_UNCHANGED] = "unchanged",
    };
    return names[self];
}

const char *verdict_stored_name(verdict self) {
    return self == VERDICT_UNRESOLVED ? "inconclusive" : verdict_name(self);
}

/* How far the same code differed from itself, if that is both real and large enough to matter. */
static double bias_of(const shift *control, double limit) {
    if (control == NULL)
        return 0;
    double size = fabs(control->value);
    return size > limit / 2 && size > shift_margin(*control, GATE_TAIL) ? size : 0;
}

gate_decision gate_decide(shift change, const shift *control, double limit, unsigned rows,
                          unsigned looks) {
    gate_decision decision = {.verdict = VERDICT_UNRESOLVED, .margin = NAN, .detectable = NAN};
    if (isnan(change.error) || (!change.bounded && change.count < GATE_FEWEST_SAMPLES)) {
        decision.doubt = "too few samples to judge; it takes 3 on each side";
        return decision;
    }
    double bias = bias_of(control, limit);
    decision.control_failed = bias > 0;
    decision.margin = bias + shift_margin(change, GATE_TAIL);
    decision.is_cleared = change.value + bias + shift_margin(change, GATE_TAIL / looks) <= limit;
    /* Most false alarms come from a few samples that agree by luck. The control's seldom do too. */
    if (control != NULL && !change.bounded)
        change.error = fmax(change.error, control->error);
    double sure = bias + fmax(limit, limit / 2 + shift_margin(change, GATE_TAIL / rows / looks));
    decision.is_sure = change.value > sure;
    decision.detectable = fmin(sure, limit + decision.margin);

    if (change.value > decision.detectable)
        decision.verdict = VERDICT_REGRESSED;
    else if (change.value < -sure)
        decision.verdict = VERDICT_IMPROVED;
    else if (decision.control_failed)
        decision.doubt = "the A/A control failed: the old side differed from itself";
    else if (decision.is_cleared && change.value >= -limit)
        decision.verdict = VERDICT_UNCHANGED;
    else if (decision.is_cleared)
        decision.doubt = "no regression, but too noisy to call it an improvement";
    else
        decision.doubt = "too noisy to tell at this threshold";
    return decision;
}
