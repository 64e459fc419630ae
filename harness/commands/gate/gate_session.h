/* The course of a two-sided gate: measure everything once, then measure again what is in doubt. */
#pragma once

#include "compare.h"
#include "gate_samples.h"

typedef struct {
    /* Timed rounds in the first look. Each later one has half as many again. */
    guint rounds;
    /* Past this, only what looks like a regression is measured again. */
    double budget_s;
    /* Its thresholds and strictness are used. */
    compare_options judging;
} gate_session;

/* Returns the verdicts, which borrow from `samples`; NULL only when interrupted. */
comparison *gate_session_run(const gate_session *plan, gate_samples *samples, const GPtrArray *jobs,
                             GError **error);
