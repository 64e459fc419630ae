/* Our own workloads as the subject of a gate. */
#pragma once

#include "gate_sides.h"
#include "measure.h"

typedef struct gate_suite gate_suite;

/* `like` gives the jobs, the way of timing and the options. Borrows the sides, the jobs and the
 * thresholds. */
gate_suite *gate_suite_new(const gate_sides *sides, const measure_plan *like,
                           const gate_thresholds *thresholds);
const gate_subject *gate_suite_subject(const gate_suite *self);
void gate_suite_free(gate_suite *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gate_suite, gate_suite_free)
