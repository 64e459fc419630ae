/* The metrics that the gate judges, and how much each may change on each workload. */
#pragma once

#include "metric.h"

#include <glib.h>
#include <stdbool.h>

/* Starts the key of a counter in another tool's results, so that none is taken for our metric. */
#define COUNTER_PREFIX "counter."
#define GATE_FEW_SAMPLES_LIMIT 2

typedef enum {
    KIND_CHECKSUM,
    KIND_COUNT,
    KIND_INSTRUCTIONS,
    KIND_SETTLED_RSS,
    KIND_RSS,
    KIND_WALL_TIME,
    KIND_TIME,
    /* Judged only where a threshold names it. */
    KIND_COUNTER,
} gate_metric_kind;

typedef struct {
    /* As users type it, and as results store it. */
    char *name, *key;
    gate_metric_kind kind;
    /* A fraction of the old value. */
    double threshold;
    bool higher_is_better;
    /* As in metric_facts. */
    bool is_optional;
} gate_metric;

static inline bool gate_metric_is_rss(const gate_metric *self) {
    return self->kind == KIND_RSS || self->kind == KIND_SETTLED_RSS;
}

static inline bool gate_metric_is_a_time(const gate_metric *self) {
    return self->kind == KIND_TIME || self->kind == KIND_WALL_TIME;
}

/* One --threshold. */
typedef struct {
    char *spec, *metric, *globs;
    bool is_counter;
    /* NAN switches the metric off. */
    double threshold;
} gate_rule;

typedef struct {
    /* of gate_metric: ours, then the counters that the rules name. */
    GPtrArray *metrics;
    GPtrArray *rules;
    /* RSS may always grow by this much. NAN takes it from the machine that measured. */
    double rss_floor_bytes;
    /* With too few samples for an interval, a change by more than this factor still counts. */
    double few_samples_limit;
} gate_thresholds;

/* Each spec is METRIC[:GLOB]=PERCENT or =off, and the last that matches wins. A counter's ends in
 * :lower or :higher, whichever is better. `specs` may be NULL. NULL with a usage error. */
gate_thresholds *gate_thresholds_parse(const char *const *specs, GError **error);
void gate_thresholds_free(gate_thresholds *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gate_thresholds, gate_thresholds_free)

/* NULL if there is none. */
const gate_metric *gate_metric_named(const gate_thresholds *self, const char *name,
                                     bool is_counter);
/* Returns the counter of this name, which is added if it is new. */
const gate_metric *gate_add_counter(gate_thresholds *self, const char *name, bool higher_is_better);

/* The rule in force there, or NULL if the default is. Wall time is noisier than time, so without a
 * rule of its own it takes one that loosens time. */
const gate_rule *gate_rule_for(const gate_thresholds *self, const gate_metric *metric,
                               const char *workload);
/* Whether a rule, which may be NULL, asks for this very metric, and not for a family that has it.
 */
bool gate_rule_names(const gate_rule *rule, const gate_metric *metric);
/* Whether it asks for the metric, alone or in a family such as `rss`. */
bool gate_rule_covers(const gate_rule *rule, const gate_metric *metric);
/* A fraction, or NAN if the metric is switched off there. */
double gate_threshold(const gate_thresholds *self, const gate_metric *metric, const char *workload);
/* Whether any metric of this kind is on. */
bool gate_judges(const gate_thresholds *self, gate_metric_kind kind, const char *workload);
/* A usage error unless each glob of each rule picks one of `workloads`, an array of names. */
bool gate_thresholds_check(const gate_thresholds *self, const GPtrArray *workloads, GError **error);

/* By how much the kernel's count of RSS can be off on a machine with this many CPUs. */
double gate_rss_floor(double cpus, double page_bytes);

/* Whether a name is picked by comma-separated globs, or is in a group that they name. NULL picks
 * every name. */
bool gate_globs_pick(const char *globs, const char *name);
/* A usage error about `option` unless each glob picks one of `names`. */
bool gate_globs_check(const char *option, const char *globs, const GPtrArray *names,
                      GError **error);
