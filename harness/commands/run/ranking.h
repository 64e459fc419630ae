/* Arms held against each other on one metric, over the workloads that all of them ran. */
#pragma once

#include "survey.h"

typedef struct {
    const char *arm;
    stats_estimate ratio; /* to the base: a geometric mean over the workloads */
} standing;

typedef struct {
    const survey *facts;
    const char *metric;
    const char *base;     /* the reference if it takes part, else the first arm; NULL if none */
    GPtrArray *arms;      /* those with the metric for any of the workloads, in the run's order */
    GPtrArray *workloads; /* those for which all of these arms have it */
    GArray *standings;    /* best first; empty without workloads */
    bool counts_startup;  /* the peaks include what each process held before set-up */
} ranking;

/* Peak RSS is ranked on the large workloads alone. Start-up counts if every row has it, unless that
 * would set an interpreter's against our core's. */
ranking *ranking_new(const survey *facts, const GPtrArray *arms, const GPtrArray *workloads,
                     const char *metric);
/* The arms of one kind, our core's or real CPython's, together with the reference. If that is of
 * the other kind, only programs and the workloads that are like for like count. */
ranking *ranking_of_kind(const survey *facts, const GPtrArray *kind, const GPtrArray *workloads,
                         const char *metric);
void ranking_free(ranking *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ranking, ranking_free)

static inline standing ranking_at(const ranking *self, guint place) {
    return g_array_index(self->standings, standing, place);
}

/* NAN for an arm that has no standing, or if the ranking is not against this base. */
stats_estimate ranking_ratio(const ranking *self, const char *arm, const char *base);

/* All of a ranking's claims hold together with 95% confidence. */
stats_verdict ranking_judge(const ranking *self, const char *arm, const char *other);

/* In a ranking of peaks: whether the arm holds more than the base, and has at least that much more
 * on huge pages, which are resident whole. */
bool ranking_blames_huge_pages(const ranking *self, const char *arm);

/* Narrows both lists as a ranking does. The caller gets the arrays. */
void ranking_choose(const survey *facts, const GPtrArray *arms, const GPtrArray *workloads,
                    const char *metric, GPtrArray **chosen_arms, GPtrArray **common_workloads);

/* Whether start-up RSS is known for all of these, and compares between them. */
bool ranking_can_count_startup(const survey *facts, const GPtrArray *arms,
                               const GPtrArray *workloads);
