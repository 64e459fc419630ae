/* The benchmarks of a command that is a Google Benchmark binary, or runs some. Each is run in a
 * process of its own. */
#pragma once

#include "provenance.h"
#include "side_command.h"

typedef struct gbench_suite gbench_suite;

/* Makes the library print its list and end, so that a first run of an unknown command is short. */
void gbench_suite_cut_short(side_command *command);

/* From what OLD and NEW have used. NULL unless both ran such a binary. Borrows the project. */
gbench_suite *gbench_suite_find(const project *sides, const used_files files[SIDE_CONTROL]);
void gbench_suite_free(gbench_suite *self);

/* Adds the names of the side's rows. */
bool gbench_suite_list(gbench_suite *self, side_index side, GPtrArray *names, GError **error);

/* Whether it is timed by the wall clock or has threads, and so cannot be sliced. */
bool gbench_needs_all_cores(const char *name);

/* Makes the command run this benchmark alone. Afterwards, reading gives a run with its row, under
 * FOREIGN_ARM, or NULL. */
void gbench_suite_choose(const gbench_suite *self, side_index side, const char *name,
                         side_command *command);
results_run *gbench_suite_read(const gbench_suite *self, side_index side);
