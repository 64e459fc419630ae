/* Runs a plan's whole programs on its arms, and gives samples as a runner would. Each run must
 * prove its arm and print what the program usually prints. Arms are the plan's, by number. */
#pragma once

#include "measure.h"

typedef struct program_runs program_runs;

/* Deploys the arms, and runs each program that it has not met: that fills the page cache, and shows
 * what the program prints and costs. An arm that has no programs gets a note. Where a program
 * fails at once, so do the rows of all arms on that interpreter. */
program_runs *program_runs_new(const measure_plan *plan, guint reference, measure_tally *tally,
                               GError **error);
void program_runs_free(program_runs *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(program_runs, program_runs_free)

bool program_runs_has_arm(const program_runs *self, guint which);
bool program_runs_alike(const program_runs *self, guint a, guint b);
/* Of one run, on the wall clock. */
double program_seconds(const job *work);

/* Makes a pass of time or memory on each of `arms`, in slices if there are several and the program
 * bears that; `expected` is as in slices.h. Returns a pass_sample for each, or NULL if nothing can
 * go on. Two lanes may call it at once, though not for one script of a user's. */
GPtrArray *program_runs_pass(program_runs *self, pass_kind kind, const job *work, const guint *arms,
                             const double *expected, guint count, guint lane, GError **error);

/* Notes how the programs were treated, where that is not the usual way. */
void program_runs_add_notes(const program_runs *self, results_run *run);
