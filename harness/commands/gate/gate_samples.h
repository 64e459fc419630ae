/* The samples of a two-sided gate: a run per side, which grows as more is measured. */
#pragma once

#include "gate_sides.h"
#include "measure.h"

typedef struct {
    const gate_sides *sides;
    pass_options options;
    results_run *runs[SIDE_COUNT];
    /* A row of the new run -> why it has no instruction count. */
    GHashTable *uncounted;
} gate_samples;

/* With an empty row for each job on each arm that has it. */
gate_samples *gate_samples_new(const gate_sides *sides, const GPtrArray *jobs,
                               const pass_options *options);
void gate_samples_free(gate_samples *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gate_samples, gate_samples_free)

typedef struct {
    /* PASS_COUNT, PASS_MEMORY, PASS_TIME, or PASS_FIXED for instructions. */
    pass_kind kind;
    guint arm_index;
    guint first_round, rounds;
    bool show_progress;
} gate_step;

/* Measures the sides in shuffled turns. A job that fails is recorded in its row and not run again;
 * the call itself fails only when interrupted. */
bool gate_samples_add(gate_samples *self, gate_step step, const GPtrArray *jobs, GError **error);
