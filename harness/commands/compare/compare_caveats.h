/* What a reader must know before trusting a comparison. */
#pragma once

#include "compare.h"

/* Fills in the facts, warnings and notes of a comparison whose rows are judged. */
void compare_add_caveats(comparison *self, const results_run *old, const results_run *new,
                         const compare_options *options);
