#include "metric.h"

#include <fnmatch.h>
#include <glib.h>

#define LOWER(name, title, in, ...)                                                                \
    { .pattern = name, .label = title, .unit = in, .range = __VA_ARGS__ }
#define HIGHER(...) LOWER(__VA_ARGS__, .direction = HIGHER_IS_BETTER)
#define RESIDENT(name, title, ...) LOWER(name, title, UNIT_BYTES, __VA_ARGS__, .is_resident = true)
#define AUXILIARY(...) LOWER(__VA_ARGS__, .is_auxiliary = true)

/* The first row that matches counts. */
static const metric_facts declared[] = {
    LOWER(METRIC_TIME, "time", UNIT_NS_PER_OP, RANGE_POSITIVE, .judged_as = "time"),
    LOWER(METRIC_WALL_TIME, "wall time", UNIT_NS_PER_OP, RANGE_POSITIVE, .judged_as = "wall_time",
          .is_optional = true),
    AUXILIARY(METRIC_CONTROL_TIME, "time of the control", UNIT_NS_PER_OP, RANGE_POSITIVE),
    LOWER(METRIC_INSTRUCTIONS, "instructions", UNIT_COUNT, RANGE_NOT_NEGATIVE,
          .judged_as = "instructions"),

    /* Before those that are growth from it. */
    RESIDENT(METRIC_STARTUP_RSS, "start-up RSS", RANGE_NOT_NEGATIVE, .judged_as = "startup_rss",
             .is_optional = true),
    RESIDENT(METRIC_PEAK_RSS, "peak RSS", RANGE_GROWTH, .judged_as = "peak_rss"),
    RESIDENT(METRIC_AFTER_FREE_RSS, "RSS after freeing", RANGE_GROWTH,
             .judged_as = "after_free_rss"),
    RESIDENT(METRIC_SETTLED_RSS, "settled RSS", RANGE_GROWTH, .judged_as = "settled_rss",
             .is_optional = true),
    RESIDENT(METRIC_AFTER_PURGE_RSS, "RSS after a purge", RANGE_GROWTH),
    RESIDENT(METRIC_HUGE_PAGES, "huge pages at the peak", RANGE_NOT_NEGATIVE),

    /* Of one pass, or of one run of a program. */
    LOWER(METRIC_MINOR_FAULTS, "page faults", UNIT_COUNT, RANGE_NOT_NEGATIVE),
    LOWER(METRIC_KERNEL_SHARE, "kernel's share of the time", UNIT_SHARE, RANGE_NOT_NEGATIVE),
    LOWER(METRIC_GC_COLLECTIONS, "collections", UNIT_COUNT, RANGE_NOT_NEGATIVE),
    LOWER("gc_full_collections", "full collections", UNIT_COUNT, RANGE_NOT_NEGATIVE),
    LOWER(METRIC_GC_SHARE, "collector's share of the time", UNIT_SHARE, RANGE_NOT_NEGATIVE),
    LOWER(METRIC_GC_LONGEST_PAUSE, "longest pause", UNIT_NS, RANGE_NOT_NEGATIVE),
    LOWER(METRIC_GC_MOST_GARBAGE, "most uncollected objects", UNIT_COUNT, RANGE_NOT_NEGATIVE),
    LOWER(METRIC_GC_MOST_GARBAGE_BYTES, "most uncollected bytes", UNIT_BYTES, RANGE_NOT_NEGATIVE),

    LOWER(METRIC_CALLS, "allocator calls", UNIT_COUNT, RANGE_NOT_NEGATIVE,
          .judged_as = "allocator_calls"),
    LOWER(METRIC_CALLS_PER_OP, "allocator calls per operation", UNIT_COUNT_PER_OP,
          RANGE_NOT_NEGATIVE),
    LOWER("bytes_requested", "bytes requested", UNIT_BYTES, RANGE_NOT_NEGATIVE,
          .judged_as = "bytes_requested"),
    HIGHER("freelist_hits", "freelist hits", UNIT_COUNT, RANGE_NOT_NEGATIVE,
           .judged_as = "freelist_hits"),
    LOWER("probes", "probes", UNIT_COUNT, RANGE_NOT_NEGATIVE, .judged_as = "probes"),
    LOWER("comparisons", "comparisons", UNIT_COUNT, RANGE_NOT_NEGATIVE, .judged_as = "comparisons"),
    HIGHER("freelist.*.hits", NULL, UNIT_COUNT, RANGE_NOT_NEGATIVE),
    LOWER("freelist.*.misses", NULL, UNIT_COUNT, RANGE_NOT_NEGATIVE),
    LOWER("freelist.*.pinned_bytes", NULL, UNIT_BYTES, RANGE_NOT_NEGATIVE),
    LOWER("freelist.*.peak_pinned_bytes", NULL, UNIT_BYTES, RANGE_NOT_NEGATIVE),
    LOWER(METRIC_KEYS_LEFT_OUT, "keys left out", UNIT_COUNT, RANGE_NOT_NEGATIVE),
    LOWER("checked_hashes", "hashes checked", UNIT_COUNT, RANGE_NOT_NEGATIVE),
    LOWER("checked_comparisons", "comparisons checked", UNIT_COUNT, RANGE_NOT_NEGATIVE),

    /* What the other parts overstate is taken from the remainder. */
    LOWER("breakdown.*.remainder_bytes", NULL, UNIT_BYTES, RANGE_ANY),
    LOWER("breakdown.*_bytes", NULL, UNIT_BYTES, RANGE_PART),
    LOWER("latency.*.calls", NULL, UNIT_COUNT, RANGE_NOT_NEGATIVE),
    LOWER("latency.*_ns", NULL, UNIT_NS, RANGE_NOT_NEGATIVE),

    LOWER("profile.*.ns_per_op", NULL, UNIT_NS_PER_OP, RANGE_NOT_NEGATIVE),
    LOWER("profile.*_per_op", NULL, UNIT_COUNT_PER_OP, RANGE_NOT_NEGATIVE),

    /* Of whole programs. */
    RESIDENT(METRIC_PROCESS_PEAK_RSS, "peak RSS of the process", RANGE_NOT_NEGATIVE),
    RESIDENT("process_end_rss_bytes", "RSS of the process at the end", RANGE_NOT_NEGATIVE),
    RESIDENT(METRIC_TREE_PEAK_PSS, "peak PSS", RANGE_NOT_NEGATIVE, .judged_as = "peak_pss",
             .is_optional = true),
    RESIDENT(METRIC_TREE_MEAN_PSS, "mean PSS", RANGE_NOT_NEGATIVE),
    RESIDENT(METRIC_TREE_END_PSS, "PSS at the end", RANGE_NOT_NEGATIVE),
    LOWER("load_wall_ns", "wall time of the load", UNIT_NS, RANGE_NOT_NEGATIVE),
    LOWER("serving_cpu_ns", "CPU time until the stop signal", UNIT_NS, RANGE_NOT_NEGATIVE),
    LOWER("gc_ns", "collector's time", UNIT_NS, RANGE_NOT_NEGATIVE),
    AUXILIARY("gc_freed_objects", "objects that collections freed", UNIT_COUNT, RANGE_NOT_NEGATIVE),
    AUXILIARY("sliced_cpu_ns", "CPU time in slices", UNIT_NS, RANGE_NOT_NEGATIVE),
    AUXILIARY("sampling_cpu_ns", "time spent sampling", UNIT_NS, RANGE_NOT_NEGATIVE),

    /* The aggregates of other tools' files. */
    LOWER("mean." METRIC_TIME, "mean time", UNIT_NS_PER_OP, RANGE_NOT_NEGATIVE),
    LOWER("median." METRIC_TIME, "median time", UNIT_NS_PER_OP, RANGE_NOT_NEGATIVE),
    AUXILIARY("stddev." METRIC_TIME, "deviation of the time", UNIT_NS_PER_OP, RANGE_NOT_NEGATIVE),
    AUXILIARY("repetitions", "repetitions", UNIT_COUNT, RANGE_NOT_NEGATIVE),
};

/* Version 1 of results.json promises this reading of a name that is not ours. */
static const metric_facts foreign[] = {
    LOWER("*ns_per_op", NULL, UNIT_NS_PER_OP, RANGE_ANY),
    LOWER("*_ns", NULL, UNIT_NS, RANGE_ANY),
    LOWER("*_bytes", NULL, UNIT_BYTES, RANGE_ANY),
    LOWER("*_per_op", NULL, UNIT_COUNT_PER_OP, RANGE_ANY),
    HIGHER("bytes_per_second", NULL, UNIT_BYTES, RANGE_ANY),
    HIGHER("*_per_second", NULL, UNIT_COUNT, RANGE_ANY),
    HIGHER("*hits", NULL, UNIT_COUNT, RANGE_ANY),
    LOWER("bytes_*", NULL, UNIT_BYTES, RANGE_ANY),
};
static const metric_facts unknown = LOWER("*", NULL, UNIT_COUNT, RANGE_ANY);

static const metric_facts *find(const metric_facts *table, size_t length, const char *metric) {
    for (const metric_facts *row = table; row < table + length; row++)
        if ((row->pattern[0] == '*' || row->pattern[0] == metric[0]) &&
            fnmatch(row->pattern, metric, 0) == 0)
            return row;
    return NULL;
}

bool metric_is_declared(const char *metric) {
    return find(declared, G_N_ELEMENTS(declared), metric) != NULL;
}

const metric_facts *metric_declared_at(unsigned index) {
    return index < G_N_ELEMENTS(declared) ? &declared[index] : NULL;
}

const metric_facts *metric_facts_of(const char *metric) {
    const metric_facts *facts = find(declared, G_N_ELEMENTS(declared), metric);
    if (facts == NULL)
        facts = find(foreign, G_N_ELEMENTS(foreign), metric);
    return facts != NULL ? facts : &unknown;
}

const char *metric_label(const char *metric) {
    const char *label = metric_facts_of(metric)->label;
    return label != NULL ? label : metric;
}

metric_unit metric_unit_of(const char *metric) {
    return metric_facts_of(metric)->unit;
}

metric_direction metric_direction_of(const char *metric) {
    return metric_facts_of(metric)->direction;
}

const char *metric_unit_name(metric_unit unit) {
    static const char *const names[] = {
        [UNIT_NS_PER_OP] = "ns/op",       [UNIT_NS] = "ns",       [UNIT_BYTES] = "bytes",
        [UNIT_COUNT_PER_OP] = "count/op", [UNIT_COUNT] = "count", [UNIT_SHARE] = "share",
    };
    return names[unit];
}
