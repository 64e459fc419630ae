/* The change of time over each group of workloads. It sums up rows, and decides nothing. */
#pragma once

#include "compare.h"

typedef struct {
    char *group;
    const char *arm;
    guint workloads;
    /* NEW / OLD: the geometric mean, and its 95% interval if the rows' errors are independent. */
    double ratio, low, high;
} group_mean;

/* An array of group_mean, in the order of the rows. It is empty unless the comparison has groups.
 */
GArray *group_means_of(const comparison *verdicts);
