/* What the writer of each format is given. */
#pragma once

#include "estimate.h"
#include "export.h"
#include "json_file.h"
#include "metric.h"

typedef struct {
    const results_row *row;
    char *name;        /* "WORKLOAD/ARM", or "WORKLOAD" if one arm was asked for by name */
    GPtrArray *series; /* of results_series: the picked ones; empty if the row failed */
} export_row;

typedef struct {
    const results_run *run;
    GPtrArray *rows; /* of export_row */
    guint written;   /* the writer counts its entries here */
    guint left_out;  /* and here, those that the format's limit kept out */
} export_job;

struct export_format {
    const char *name;
    const char *usual_metrics;
    /* Why the writer may leave an entry out; NULL if it never does. */
    const char *limit;
    json_object *(*write)(export_job *job);
};

json_object *export_google_benchmark(export_job *job);
json_object *export_pyperf(export_job *job);
json_object *export_bencher(export_job *job);
json_object *export_github_smaller(export_job *job);
json_object *export_github_bigger(export_job *job);

/* "lower is better" or "higher is better". */
const char *export_direction(const char *metric);
/* The row's name for its time, and "NAME:METRIC" for the rest. Free with g_free. */
char *export_entry_name(const export_row *row, const char *metric);
/* Adds a context value as a number, if it is a whole one. */
void export_add_count(json_object *object, const char *key, const char *text);
