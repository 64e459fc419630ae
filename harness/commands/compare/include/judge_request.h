/* The options that `compare` and `gate` share. */
#pragma once

#include "cli.h"
#include "compare.h"

#define JUDGE_OUT_HELP "Write the report, its plots, JUnit XML and a Markdown summary here"

typedef struct {
    cli_options shared;
    gate_thresholds *thresholds;
    bool strict;
} judge_request;

/* As cli_read_options, with the options for judging before the command's `own`. */
bool judge_request_parse(const cli_command *command, const GOptionEntry *own, int *argc,
                         char ***argv, judge_request *request, GError **error);
void judge_request_clear(judge_request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(judge_request, judge_request_clear)

/* Borrows from the request. */
compare_options judge_request_options(const judge_request *request);

/* Judges runs that were not measured as the request asked, so it must be checked against them. NULL
 * with a usage error if it names a workload, an arm or a metric that neither has. */
comparison *judge_stored_runs(const results_run *old, const results_run *new,
                              const compare_options *options, GError **error);
