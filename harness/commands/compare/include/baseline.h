/* The gate's baseline: exact counts and checksums, a line per workload and arm, sorted. It says
 * nothing of a machine or a date, so the same code always writes the same bytes. */
#pragma once

#include "model.h"

#define BASELINE_FORMAT "objbench-baseline"
#define BASELINE_VERSION 1

typedef struct {
    double scale;
    /* The globs that it covers, or NULL for every workload. */
    char *workloads;
    results_run *counts;
} baseline;

/* With no rows yet. */
baseline *baseline_new(double scale, const char *workloads);
void baseline_free(baseline *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(baseline, baseline_free)

/* Copies what a baseline keeps of a row: its revision, checksum, operations and exact counts. */
void baseline_copy_row(results_run *into, const results_run *from, const results_row *row);

/* NULL with a usage error that names the file and the row. */
baseline *baseline_read(const char *path, GError **error);
/* Atomically. */
bool baseline_write(const baseline *self, const char *path, GError **error);
