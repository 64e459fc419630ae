/* A project's command as the subject of a gate: one benchmark, or each of a Google Benchmark
 * binary's. One operation is one run of the command, or one iteration of such a benchmark. */
#pragma once

#include "measure.h"
#include "project.h"

typedef struct {
    timing_method timing;
    /* For one run; 0 waits for ever. */
    double timeout_s;
    /* Globs of the benchmarks to run; NULL for all. */
    const char *workloads;
    const gate_thresholds *thresholds;
} command_options;

typedef struct gate_command gate_command;

/* Borrows the project, which must be built. A usage error for a glob that picks no benchmark. */
gate_command *gate_command_new(const project *sides, const command_options *options,
                               GError **error);
const gate_subject *gate_command_subject(const gate_command *self);
/* What its times are, as a sentence. */
const char *gate_command_clock(const gate_command *self);
void gate_command_free(gate_command *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gate_command, gate_command_free)
