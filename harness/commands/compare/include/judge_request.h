/* The options that `compare` and `gate` share. */
#pragma once

#include "cli.h"
#include "compare.h"

typedef struct {
    char *workloads, *arms, *out, *rss_floor;
    GStrv threshold_specs;
    gboolean strict;
    gate_thresholds *thresholds;
} judge_request;

/* As cli_parse, with the shared options before the command's `own`. */
gboolean judge_request_parse(const cli_command *command, const GOptionEntry *own, int *argc,
                             char ***argv, judge_request *request, GError **error);
void judge_request_clear(judge_request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(judge_request, judge_request_clear)

/* Borrows from the request. */
compare_options judge_request_options(const judge_request *request);
