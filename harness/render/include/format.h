/* Numbers as people read them, the same in every locale. What is not finite prints as a dash.
 * The text comes back by value: format_ns(x).text lasts to the end of the full expression. */
#pragma once

#include "stats.h"

#define FORMAT_ABSENT "–"

typedef struct {
    char text[64];
} formatted;

formatted format_number(double value);              /* three figures: 0.0123, 1.23, 12,345 */
formatted format_fixed(double value, int decimals); /* 12.30 */
formatted format_exact(double value);               /* for machines; empty if not finite */
formatted format_count(double value);               /* 1,234,567 */
formatted format_ns(double nanoseconds);            /* 4.52 ns, 1.20 µs, 35.0 ms, 2.10 s */
formatted format_bytes(double bytes);               /* 72 B, 1.50 KiB, 76.3 MiB */
formatted format_ratio(double ratio);               /* 1.23× */
formatted format_interval(stats_estimate ratio);    /* 1.19–1.27 */
formatted format_percent(double fraction);          /* 0.123 is 12.3% */
formatted format_change(double ratio);              /* 1.123 is +12.3% */
/* In the unit that the metric's name implies. */
formatted format_metric(const char *metric, double value);

/* "" for 1, otherwise "s". */
const char *format_plural(size_t count);
