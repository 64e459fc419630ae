/* Where samples lie, or how far one set has moved from another, and how sure that is. */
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
