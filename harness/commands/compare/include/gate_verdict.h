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
    VERDICT_UNRESOLVED,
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
    /* Why it is unresolved; static. */
    const char *doubt;
    /* Half the width of the 95% interval, and what a failed control adds. */
    double margin;
    /* The smallest measured change that would have counted as a regression. */
    double detectable;
    bool control_failed;
    /* A regression that holds even with all chances allowed for. */
    bool is_sure;
    /* It is no regression, be it unresolved. */
    bool is_cleared;
} gate_decision;

const char *verdict_name(verdict self);
/* In verdicts.json and junit.xml, where an unresolved row is "inconclusive". */
const char *verdict_stored_name(verdict self);

/* A positive change is a change for the worse. `control`, which may be NULL, is the change between
 * two runs of the same code. Each of `rows` may be judged `looks` times, as samples come in.
 *
 * regressed  its whole interval is beyond `limit`; or, which makes it sure, it is beyond `limit`,
 * and beyond half of it even at the near end of an interval widened so that all rows and looks
 * together are wrong at most 2.5% of the time improved   sure, the other way unchanged  within
 * `limit`, and an interval widened for the looks rules out a regression of that size */
gate_decision gate_decide(shift change, const shift *control, double limit, unsigned rows,
                          unsigned looks);
