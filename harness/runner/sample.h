/* One workload being measured: its context, the numbers gathered, and the line that reports them.
 * Nothing here allocates, since the heap is what is being measured. */
#pragma once

#include "options.h"
#include "workload.h"

enum { MAX_METRICS = 256, MAX_TIMELINE_POINTS = 96 };

typedef struct sample_metric {
    char name[64];
    double value;
} sample_metric;

typedef struct timeline_point {
    double elapsed_ms, rss_bytes;
} timeline_point;

typedef struct sample {
    /* First, so that a hook gets from its context to the sample with sample_of. */
    wl_context context;
    /* A pass sets the hooks that it needs; `context.runner` is its own to use as well. */
    wl_hooks hooks;
    const runner_options *options;
    /* It was not torn down, so the process must end as soon as it is printed. */
    bool abandoned;
    bool has_checksum;
    uint64_t checksum;
    sample_metric metrics[MAX_METRICS];
    size_t metric_count;
    timeline_point timeline[MAX_TIMELINE_POINTS];
    size_t point_count;
} sample;

static inline sample *sample_of(wl_context *context) {
    return (sample *)context;
}

void sample_init(sample *self, const wl_workload *workload, const runner_options *options);

/* The steps of a workload's life, in order. After a successful open, always close; after any
 * setup, always tear down. A step that fails leaves the reason in the context. */
bool sample_open(sample *self);
bool sample_setup(sample *self);
/* Fails if a pass gives another checksum than the first did. */
bool sample_run(sample *self, uint64_t passes);
/* One pass, unless the workload is to be measured cold. */
bool sample_warm_up(sample *self);
void sample_teardown(sample *self);
void sample_close(sample *self);

/* Records why the sample failed, unless a reason is there already. Returns false. */
bool sample_fail(sample *self, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Sets a metric, replacing any of that name. */
void sample_set(sample *self, double value, const char *name_format, ...)
    __attribute__((format(printf, 3, 4)));
/* Adds to a metric, which starts at 0. */
void sample_add(sample *self, double value, const char *name_format, ...)
    __attribute__((format(printf, 3, 4)));
/* Lets the workload add metrics of its own. */
void sample_accept_metrics(sample *self);

/* Prints the sample, or why it failed, as a line of JSON. */
void sample_print(const sample *self, bool succeeded);
