/* Turns nesting that would overflow the C stack into OC_RECURSION_ERROR. Shallow work only counts
 * levels; deeper work also looks at how much of the thread's stack is left. */
#pragma once

#include <oc/runtime.h>

enum { OC_SHALLOW_DEPTH = 16 };

bool oc_stack_allows_depth(uint32_t depth);

/* After true, call oc_recursion_leave. */
OC_INLINE bool oc_recursion_enter(oc_runtime *rt) {
    if (OC_UNLIKELY(rt->depth >= OC_SHALLOW_DEPTH) && !oc_stack_allows_depth(rt->depth))
        return false;
    rt->depth++;
    return true;
}

OC_INLINE void oc_recursion_leave(oc_runtime *rt) {
    rt->depth--;
}
