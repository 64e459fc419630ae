/* What the boxed and the unboxed pairs workloads share. Both forms give the same checksum: the
 * sum of q - r for divmod, and the bits of x + y for walk. */
#pragma once

#include "support.h"

enum { WL_DIVMOD_STEPS = 1000000, WL_DIVISOR = 7, WL_WALK_STEPS = 8000000 };

/* A pass is so long that warming up would change nothing. */
enum { WL_PAIRS_FLAGS = WL_OWN_PROCESS | WL_COLD | WL_NO_HEADLINE };

static inline bool wl_pairs_set_up(wl_context *context) {
    context->operations = wl_scaled(context, context->workload->parameter);
    return true;
}
