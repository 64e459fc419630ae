/* Shares out a plan's time: what is to spare goes to more rounds where intervals are widest. */
#pragma once

#include "batches.h"

/* Fewer give no useful interval. */
enum { BUDGET_LEAST_ROUNDS = 3 };

typedef struct budget budget;

/* Make it after BUDGET_LEAST_ROUNDS rounds of a schedule of batches. Stopping when an interval
 * happens to be narrow would make it cover too seldom. So it looks at the samples this once, and
 * only at spreads that pool many cells. */
budget *budget_new(const schedule *order, const results_run *run);
void budget_free(budget *self);

/* Sets the rounds so that those after `rounds_done` fit in `left_s`, but never below what they were
 * at first. Call it after every round, as the machine's speed changes. */
void budget_share(const budget *self, const schedule *order, guint rounds_done, double left_s);

/* Ends every contest of a workload with its own process. Returns whether any lost a round. */
bool budget_cut(const schedule *order, guint rounds_done);
