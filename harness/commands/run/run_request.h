/* What the options of `objbench run` ask for. */
#pragma once

#include "cli.h"
#include "shard.h"

typedef struct run_request {
    char *arms, *workloads, *keys, *out;
    GStrv traces, allocators;
    gboolean quick;
    /* A count of 0 means the whole plan. */
    shard part;
    /* Complete but for its arms and jobs. */
    measure_plan plan;
} run_request;

gboolean run_request_parse(const cli_command *command, int argc, char **argv, run_request *request,
                           GError **error);
void run_request_clear(run_request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(run_request, run_request_clear)
