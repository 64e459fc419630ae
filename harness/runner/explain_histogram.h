/* Counts of durations in fixed space: exact below 256 ns, and within 1/128 above. */
#pragma once

#include <stdint.h>

enum { HISTOGRAM_STEP_BITS = 7, HISTOGRAM_STEPS = 1 << HISTOGRAM_STEP_BITS };

/* All zeros is an empty histogram. */
typedef struct histogram {
    uint64_t total, max_ns;
    uint64_t counts[(65 - HISTOGRAM_STEP_BITS) * HISTOGRAM_STEPS];
} histogram;

void histogram_add(histogram *self, uint64_t duration_ns);

/* The least duration that so many thousandths of those added do not exceed. */
uint64_t histogram_quantile_ns(const histogram *self, unsigned thousandths);
