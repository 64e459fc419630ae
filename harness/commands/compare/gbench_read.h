/* Reads any project's Google Benchmark JSON into a run with a single arm.
 *
 * Each repetition is a sample of METRIC_TIME, in nanoseconds. Aggregates never become samples:
 * they get the metrics below. A skipped benchmark is a row with no metrics and no error. */
#pragma once

#include "metric.h"
#include "model.h"

#define GBENCH_ARM ""
#define METRIC_TIME_MEAN "mean." METRIC_TIME
#define METRIC_TIME_MEDIAN "median." METRIC_TIME
#define METRIC_TIME_DEVIATION "stddev." METRIC_TIME
#define METRIC_REPETITIONS "repetitions"

/* Whether a parsed file has the shape of that library's output. */
bool gbench_json_fits(json_object *root);

/* Takes CPU time, unless `real_time` is set or a benchmark's name says that it asked for another
 * clock. NULL with a usage error that names `path` and the entry. */
results_run *gbench_from_json(json_object *root, const char *path, bool real_time, GError **error);
