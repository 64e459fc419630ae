/* What a reader must know before trusting a comparison. */
#pragma once

#include "compare.h"

/* Whether the runs did different work, so that no number of one can be set against the other's. */
bool compare_work_differs(const results_run *old, const results_run *new);

/* Fills in the warnings and notes of a comparison whose rows are judged. */
void compare_add_caveats(comparison *self);
