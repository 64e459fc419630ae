/* Arms held against each other on one metric, over the workloads that all of them ran. */
#pragma once

#include "survey.h"

typedef struct {
    const char *arm;
    stats_estimate ratio; /* to the base: a geometric mean over the workloads */
    bool leads;           /* neither the best nor the base plainly beats it */
} standing;

typedef struct {
    const char *metric;
    const char *base;     /* the reference if it takes part, else the first arm; NULL if none */
    GPtrArray *arms;      /* those with the metric for any of the workloads, in the run's order */
    GPtrArray *workloads; /* those for which all of these arms have it */
    GArray *standings;    /* best first; empty without workloads */
    guint leader_count;
    bool judged; /* false if the times have no intervals, so that the order may be noise */
} ranking;

/* Peak RSS is ranked on the large workloads alone. */
ranking *ranking_new(const survey *facts, const GPtrArray *arms, const GPtrArray *workloads,
                     const char *metric);
void ranking_free(ranking *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ranking, ranking_free)

static inline standing ranking_at(const ranking *self, guint place) {
    return g_array_index(self->standings, standing, place);
}

/* NAN for an arm that has no standing, or if the ranking is not against this base. */
stats_estimate ranking_ratio(const ranking *self, const char *arm, const char *base);

/* Narrows both lists as a ranking does. The caller gets the arrays. */
void ranking_choose(const survey *facts, const GPtrArray *arms, const GPtrArray *workloads,
                    const char *metric, GPtrArray **chosen_arms, GPtrArray **common_workloads);

/* RSS is read once, since it repeats to within a few pages: a lone reading is taken as exact. */
stats_estimate ranking_as_exact(stats_estimate ratio);
