#include "gate_verdict.h"

#include <math.h>

const char *verdict_name(verdict self) {
    static const char *const names[] = {
        [VERDICT_FAILED] = "failed",
        [VERDICT_REGRESSED] = "regressed",
        [VERDICT_INCONCLUSIVE] = "inconclusive",
        [VERDICT_MISSING] = "missing",
        [VERDICT_IMPROVED] = "improved",
        [VERDICT_ADDED] = "added",
        [VERDICT_UNCHANGED] = "unchanged",
    };
    return names[self];
}

/* How far the same code differed from itself, if that is both real and large enough to matter. */
static double bias_of(const shift *control, double limit) {
    if (control == NULL)
        return 0;
    double size = fabs(control->value);
    return size > limit / 2 && size > shift_margin(*control, GATE_TAIL) ? size : 0;
}

gate_decision gate_decide(shift change, const shift *control, double limit, double chances) {
    gate_decision decision = {.verdict = VERDICT_INCONCLUSIVE, .margin = NAN, .detectable = NAN};
    if (isnan(change.error) || (!change.bounded && change.count < GATE_FEWEST_SAMPLES)) {
        decision.doubt = "too few samples to judge; it takes 3 on each side";
        return decision;
    }
    double bias = bias_of(control, limit);
    decision.control_failed = bias > 0;
    decision.margin = shift_margin(change, GATE_TAIL);
    decision.detectable = bias + fmax(limit, limit / 2 + shift_margin(change, GATE_TAIL / chances));

    if (fabs(change.value) > decision.detectable)
        decision.verdict = change.value > 0 ? VERDICT_REGRESSED : VERDICT_IMPROVED;
    else if (decision.control_failed)
        decision.doubt = "the A/A control failed: the old side differed from itself";
    else if (change.value + decision.margin <= limit && change.value >= -limit)
        decision.verdict = VERDICT_UNCHANGED;
    else
        decision.doubt = "too noisy to tell at this threshold";
    return decision;
}
