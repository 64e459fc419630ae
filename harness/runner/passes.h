/* The ways to measure a workload. Each takes a fresh sample through its whole life. */
#pragma once

#include "sample.h"

bool pass_time(sample *self);
bool pass_memory(sample *self);
bool pass_count(sample *self);
bool pass_fixed(sample *self);

/* These look inside the allocator, so they exist for our core only. */
bool pass_breakdown(sample *self);
bool pass_latency(sample *self);
bool pass_pinned(sample *self);

typedef struct runner_mode {
    const char *name;
    bool (*measure)(sample *self);
} runner_mode;

/* A runner's main function. `modes` ends with a NULL name. Returns the exit status. */
int runner_main(int argc, char **argv, const runner_mode *modes);
