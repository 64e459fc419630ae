/* The table of metrics: each one's unit, direction, label and possible range. */
#pragma once

#include <stdbool.h>

#define METRIC_TIME "ns_per_op"
#define METRIC_WALL_TIME "wall_ns_per_op"
/* In the reference arm's rows: the time of its identical twin, paired by round. */
#define METRIC_CONTROL_TIME "control_ns_per_op"
#define METRIC_PEAK_RSS "peak_rss_bytes"
#define METRIC_AFTER_FREE_RSS "after_free_rss_bytes"
#define METRIC_AFTER_PURGE_RSS "after_purge_rss_bytes"
#define METRIC_SETTLED_RSS "settled_rss_bytes"
#define METRIC_STARTUP_RSS "startup_rss_bytes"
#define METRIC_PROCESS_PEAK_RSS "process_peak_rss_bytes"
#define METRIC_TREE_PEAK_PSS "tree_peak_pss_bytes"
#define METRIC_TREE_MEAN_PSS "tree_mean_pss_bytes"
#define METRIC_TREE_END_PSS "tree_end_pss_bytes"
#define METRIC_INSTRUCTIONS "instructions"
#define METRIC_CALLS "allocator_calls"
#define METRIC_CALLS_PER_OP "allocator_calls_per_op"
#define METRIC_KEYS_LEFT_OUT "keys_left_out"
#define METRIC_MINOR_FAULTS "minor_faults"
#define METRIC_KERNEL_SHARE "kernel_share"
#define METRIC_HUGE_PAGES "huge_page_bytes"
#define METRIC_GC_COLLECTIONS "gc_collections"
#define METRIC_GC_SHARE "gc_share"
#define METRIC_GC_LONGEST_PAUSE "gc_longest_pause_ns"
#define METRIC_GC_MOST_GARBAGE "gc_most_garbage"
#define METRIC_GC_MOST_GARBAGE_BYTES "gc_most_garbage_bytes"

typedef enum {
    UNIT_NS_PER_OP,
    UNIT_NS,
    UNIT_BYTES,
    UNIT_COUNT_PER_OP,
    UNIT_COUNT,
    /* From 0 to 1. */
    UNIT_SHARE,
} metric_unit;

typedef enum { LOWER_IS_BETTER, HIGHER_IS_BETTER } metric_direction;

typedef enum {
    RANGE_POSITIVE,
    RANGE_NOT_NEGATIVE,
    /* Growth over a baseline, so at most a little below 0: see results_check.h. */
    RANGE_GROWTH,
    /* A part of such growth, by an allocator's own account. */
    RANGE_PART,
    RANGE_ANY,
} metric_range;

typedef struct metric_facts {
    /* A name, or a glob for a family such as freelist.*.hits. */
    const char *pattern;
    /* For people, in lower case. NULL for a family: metric_label gives the name then. */
    const char *label;
    metric_unit unit;
    metric_range range;
    metric_direction direction;
    /* It describes the measurement and not the arm, so it is neither exported nor judged. */
    bool is_auxiliary;
    /* It counts resident pages, so a small figure is mostly rounding. */
    bool is_resident;
    /* Its name in --threshold and in verdicts. NULL if the gate does not judge it. */
    const char *judged_as;
    /* Not every run takes it, so one that lacks it has no gap. */
    bool is_optional;
} metric_facts;

/* Never NULL. A metric that objbench does not declare, from another tool or another version, falls
 * back on the rule of docs/file-formats.md, and may have any value. */
const metric_facts *metric_facts_of(const char *metric);
bool metric_is_declared(const char *metric);
/* The declared metrics in turn; NULL past the last. */
const metric_facts *metric_declared_at(unsigned index);

const char *metric_label(const char *metric);
metric_unit metric_unit_of(const char *metric);
metric_direction metric_direction_of(const char *metric);
/* "ns/op", "ns", "bytes", "count/op", "count" or "share". */
const char *metric_unit_name(metric_unit unit);
