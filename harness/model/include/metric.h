/* What a metric's name says about its unit and about which way is better. */
#pragma once

#define METRIC_TIME "ns_per_op"
#define METRIC_WALL_TIME "wall_ns_per_op"
#define METRIC_PEAK_RSS "peak_rss_bytes"
#define METRIC_AFTER_FREE_RSS "after_free_rss_bytes"
#define METRIC_AFTER_PURGE_RSS "after_purge_rss_bytes"
#define METRIC_SETTLED_RSS "settled_rss_bytes"
#define METRIC_CALLS "allocator_calls"
#define METRIC_CALLS_PER_OP "allocator_calls_per_op"

typedef enum {
    UNIT_NS_PER_OP,    /* the name ends in ns_per_op */
    UNIT_NS,           /* ends in _ns */
    UNIT_BYTES,        /* ends in _bytes, or starts with bytes_ */
    UNIT_COUNT_PER_OP, /* ends in _per_op */
    UNIT_COUNT,        /* any other */
} metric_unit;

typedef enum { LOWER_IS_BETTER, HIGHER_IS_BETTER } metric_direction;

metric_unit metric_unit_of(const char *metric);
/* "ns/op", "ns", "bytes", "count/op" or "count". */
const char *metric_unit_name(metric_unit unit);
/* Lower is better, except for names that end in "hits" or "_per_second". */
metric_direction metric_direction_of(const char *metric);
