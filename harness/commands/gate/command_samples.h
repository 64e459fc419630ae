/* What a gate of a command knows of its benchmarks, and how each run adds to that. */
#pragma once

#include "gate_command.h"
#include "gbench_suite.h"
#include "slice_fitness.h"

#define WHOLE_COMMAND "command"

/* What is known of one row's runs, on OLD and on NEW. The control's count as OLD's. */
typedef struct {
    solo_runs alone[SIDE_CONTROL];
    /* Of Google Benchmark: the least ratio of wall time to CPU time; 0 until one is known. */
    double waiting[SIDE_CONTROL];
    bool is_plain, ran_beside_copies;
} benchmark;

struct gate_command {
    gate_subject subject;
    const project *sides;
    command_options options;
    /* At most one of these two; with neither, the whole command is the one benchmark. */
    gbench_suite *gbench;
    bool is_python_suite;
    bool runs_python;
    /* A row's name -> benchmark. A Python suite runs as WHOLE_COMMAND. */
    GHashTable *benchmarks;
    char *clock;

    /* Of the step that is being measured. */
    const gate_step *step;
    guint rounds_begun;
    /* For a count of instructions that must keep the budget; else 0. */
    double count_limit_s;
    /* The sides are counted at once. */
    GMutex lock;
};

results_row *command_row(const gate_command *self, side_index side, const char *name);
benchmark *command_benchmark(const gate_command *self, const char *name);
bool command_has_sample(const results_row *row, const char *key, guint round);

/* `output` may be NULL. The control is the old code, so its failure is the old side's. */
void command_fail_row(gate_command *self, side_index side, const char *name, const char *reason,
                      const char *output);
/* Fails the row, and returns false, if the run failed. */
bool command_check_outcome(gate_command *self, side_index side, const char *name,
                           const program_outcome *outcome);
void command_record(gate_command *self, side_index side, const char *name, guint round,
                    const program_outcome *outcome, bool sliced);
/* Withholds the verdict if NEW seems to have given up. */
void command_check_work(gate_command *self);
