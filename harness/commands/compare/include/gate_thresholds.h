/* The metrics that the gate judges, and how much each may change on each workload. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define METRIC_INSTRUCTIONS "instructions"
#define GATE_RSS_FLOOR_KIB 256

typedef enum {
    KIND_CHECKSUM,
    KIND_COUNT,
    KIND_INSTRUCTIONS,
    KIND_RSS,
    KIND_TIME,
} gate_metric_kind;

typedef struct {
    /* As users type it, and as results store it. */
    const char *name, *key;
    gate_metric_kind kind;
    /* A fraction of the old value. */
    double threshold;
} gate_metric;

enum { GATE_METRIC_COUNT = 10 };
extern const gate_metric gate_metrics[GATE_METRIC_COUNT];

typedef struct {
    GPtrArray *rules;
    /* RSS may always grow by this much. */
    double rss_floor_bytes;
} gate_thresholds;

/* Each spec is METRIC[:GLOB]=PERCENT or =off, and the last that matches wins. `specs` may be NULL.
 * NULL with a usage error. */
gate_thresholds *gate_thresholds_parse(const char *const *specs, GError **error);
void gate_thresholds_free(gate_thresholds *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gate_thresholds, gate_thresholds_free)

/* A fraction, or NAN if the metric is switched off there. */
double gate_threshold(const gate_thresholds *self, const gate_metric *metric, const char *workload);
/* Whether any metric of this kind is on. */
bool gate_judges(const gate_thresholds *self, gate_metric_kind kind, const char *workload);
/* The specs whose globs match none of `workloads`, an array of names. Free the array only. */
GPtrArray *gate_thresholds_unused(const gate_thresholds *self, const GPtrArray *workloads);

/* Whether a name is picked by comma-separated globs, or is in a group that they name. NULL picks
 * every name. */
bool gate_globs_pick(const char *globs, const char *name);
