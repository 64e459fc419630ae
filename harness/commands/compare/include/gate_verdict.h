/* The rule that turns one measured change into a verdict. */
#pragma once

#include "compare_shift.h"

/* Gravest first. */
typedef enum {
    /* The benchmark crashed, reported an error, or is gone from the new side. */
    VERDICT_FAILED,
    VERDICT_REGRESSED,
    VERDICT_INCONCLUSIVE,
    /* The benchmark ran, but this metric could not be had. */
    VERDICT_MISSING,
    VERDICT_IMPROVED,
    /* Only the new side has the benchmark. */
    VERDICT_ADDED,
    VERDICT_UNCHANGED,
    VERDICT_COUNT,
} verdict;

/* Each side of a 95% interval. */
#define GATE_TAIL 0.025
/* Two samples can agree by luck too easily to vouch for their spread. */
#define GATE_FEWEST_SAMPLES 3

typedef struct {
    verdict verdict;
    /* Why it is inconclusive; static. */
    const char *doubt;
    /* Half the width of the 95% interval. */
    double margin;
    /* The smallest measured change that would have counted as a regression. */
    double detectable;
    bool control_failed;
} gate_decision;

const char *verdict_name(verdict self);

/* A positive change is a change for the worse. `control`, which may be NULL, is the change between
 * two runs of the same code. `chances` is how many tests could each raise a false alarm.
 *
 * regressed  beyond `limit`, and beyond half of it even at the near end of an interval widened so
 *            that all chances together are wrong at most 2.5% of the time
 * improved   the same, the other way
 * unchanged  within `limit`, and the 95% interval rules out a regression of that size */
gate_decision gate_decide(shift change, const shift *control, double limit, double chances);
