/* How far samples have moved and how sure that is, and the rule that makes a verdict of it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double value;
    /* The standard error; NAN if the samples cannot tell. When `bounded`, half the range. */
    double error;
    double degrees;
    size_t count;
    /* Describes a quantity that repeats, so its interval is just the range that was seen. */
    bool bounded;
} shift;

/* The mean without the lowest and the highest fifth, and its error from the winsorised variance
 * (Yuen). One disturbed process then neither raises an alarm nor hides one. Below eight samples
 * there are none to spare, and this is the plain mean. */
shift shift_of_samples(const double *values, size_t count);
shift shift_of_summary(double mean, double deviation, size_t count);
shift shift_of_range(const double *values, size_t count);

/* new - old for independent samples, with Welch's degrees of freedom. */
shift shift_between(shift old, shift new);

/* How far the truth lies beyond `value`, on one given side, with probability `tail`. */
double shift_margin(shift self, double tail);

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
/* Two samples can agree by luck too easily to show their spread. */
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
