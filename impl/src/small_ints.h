/* The cached ints. */
#pragma once

#include <oc/int.h>

/* The immortal ints from OC_SMALL_INT_MIN to at least `most`, which is at most OC_SMALL_INT_LIMIT.
 * They last as long as the process, since objects can outlive the runtime that made them. */
oc_int *oc_small_ints_up_to(uint32_t most);
