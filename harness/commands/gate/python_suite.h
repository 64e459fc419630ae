/* The benchmarks of a command that runs pytest-benchmark or pyperf. One run times them all, through
 * the escort's objbench_turns.py, and the sides take turns at each by passing a byte. */
#pragma once

#include "provenance.h"
#include "side_command.h"

/* Makes the command time these benchmarks, an array of names. With NULL it only tries each once. */
bool python_suite_choose(const project *sides, side_index side, const GPtrArray *names,
                         side_command *command, GError **error);

/* Afterwards: a row under FOREIGN_ARM for each benchmark that it met, with one sample of
 * METRIC_TIME if it was timed. */
results_run *python_suite_read(const project *sides, side_index side);

/* Afterwards: NULL, or sentences on why a tool that it used could not be steered. */
char *python_suite_objection(const project *sides, side_index side, const used_files *files);

/* Runs the commands of all three sides at once, in turns. Sets `went_well` unless one failed, or
 * kept the others waiting for `patience_s`. Fails if one cannot start or we are interrupted. */
bool python_suite_run_in_turns(const project *sides, const side_command commands[SIDE_COUNT],
                               double patience_s, bool *went_well, GError **error);
