/* A runner's command line. Only the driver writes it, so errors are terse. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_SETTINGS = 64 };

/* The runner's own setting, which every arm has. */
#define INPUT_CYCLE_SETTING "input_cycle"
#define INPUT_CYCLE_HELP "Passes after which a workload takes its inputs in the same order again"
#define INPUT_CYCLE_DEFAULT "64"

typedef struct runner_setting {
    const char *name, *value;
} runner_setting;

typedef struct runner_options {
    const char *mode;
    runner_setting settings[MAX_SETTINGS];
    size_t setting_count;
    const char *library, *input, *output, *hash_seed;
    const char *perf_control, *perf_ack;
    double scale, min_time_ms, seconds;
    uint64_t seed, passes, settle_ms;
    uint64_t input_cycle;
    bool paced, checkpoints, in_turns;
    char **workloads;
    int workload_count;
} runner_options;

/* Splits each --set in place. */
bool runner_options_parse(int argc, char **argv, runner_options *options);

/* The last value given for a setting, or NULL. */
const char *runner_setting_value(const runner_options *options, const char *name);
