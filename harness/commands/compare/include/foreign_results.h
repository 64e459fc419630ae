/* Reads other tools' JSON into a run with a single arm. Times are METRIC_TIME, in nanoseconds. */
#pragma once

#include "metric.h"
#include "model.h"

#define FOREIGN_ARM ""
/* Aggregates never become samples: each goes under its metric's key with one of these before it. */
#define AGGREGATE_MEAN "mean."
#define AGGREGATE_MEDIAN "median."
#define AGGREGATE_DEVIATION "stddev."
#define METRIC_REPETITIONS "repetitions"
/* Of a benchmark that is judged by the wall clock. The others have METRIC_WALL_TIME. */
#define METRIC_UNJUDGED_CPU_TIME "cpu_ns_per_op"

/* Whether a parsed file has the shape of that tool's output. pyperf's and pytest-benchmark's have
 * Google Benchmark's too. */
bool gbench_json_fits(json_object *root);
bool pyperf_json_fits(json_object *root);
bool pytest_benchmark_json_fits(json_object *root);
bool hyperfine_json_fits(json_object *root);

/* Whether a benchmark's name says that it asked for another clock than CPU time. */
bool gbench_uses_wall_clock(const char *name);

/* The row of the benchmark that is number `use`, from 1, to have this name. Free with g_free. */
char *gbench_row_name(const char *name, guint use);

/* Each repetition is a sample, of CPU time unless `real_time` is set or the benchmark uses the wall
 * clock. Counters are under COUNTER_PREFIX. A skipped benchmark is a row with no metrics and no
 * error. NULL with a usage error that names `path` and the entry. */
results_run *gbench_from_json(json_object *root, const char *path, bool real_time, GError **error);

/* The mean of each process is a sample. Bytes are METRIC_PEAK_RSS, and integers the counter
 * "value". NULL with a usage error, as above. */
results_run *pyperf_from_json(json_object *root, const char *path, GError **error);

/* A row for each test, by its "fullname". Each round is a sample; a file that was saved without its
 * rounds gives aggregates. NULL with a usage error, as above. */
results_run *pytest_benchmark_from_json(json_object *root, const char *path, GError **error);

/* A row for each command, and a sample for each run. NULL with a usage error, as above. */
results_run *hyperfine_from_json(json_object *root, const char *path, GError **error);
