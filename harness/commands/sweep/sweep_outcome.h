/* The section "sweep" of results.json. The samples themselves are in its rows, as in any run. */
#pragma once

#include "freelist_counts.h"

/* Stands for the capacities of all freelists at once. */
#define SWEEP_ALL_FREELISTS "freelist"
#define ENOUGH_HITS_PERCENT 99

typedef struct {
    char *workload;
    /* A single list, or "freelist.tuple" for one capacity shared by all lengths. */
    char *setting;
    freelist_counts unlimited, at_default, at_enough;
    guint enough;
    /* During the search: every capacity below this one has too few hits. */
    guint lowest;
} list_sizing;

/* An array that owns its list_sizing. */
GArray *list_sizings_new(void);

typedef struct {
    const char *setting;
    /* Of char *, which they borrow: the values, and the names of the arms that they vary. */
    GPtrArray *values, *bases;
    /* From capacity_search, or NULL. */
    GArray *sizings;
    const results_run *run;
} sweep_outcome;

void sweep_outcome_clear(sweep_outcome *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sweep_outcome, sweep_outcome_clear)

json_object *sweep_outcome_to_json(const sweep_outcome *self);
/* Borrows from the run. Clear it also after a failure. */
bool sweep_outcome_read(const results_run *run, sweep_outcome *self, GError **error);

/* The name of the arm that has this value. */
char *sweep_variant_name(const char *base, const char *setting, const char *value);
