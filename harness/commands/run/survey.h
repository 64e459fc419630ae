/* What a run holds, sorted the way that its report asks about it. Lists are of names, borrowed from
 * the run and in its order. A function that returns a list gives the caller the array. */
#pragma once

#include "section.h"

#define MIB (1024.0 * 1024.0)

/* Below this peak, RSS shows page rounding and an allocator's start-up, not how it packs objects.
 */
#define LARGE_PEAK_BYTES MIB

typedef struct {
    char *name;
    GPtrArray *workloads;
} survey_group;

/* Only arms and workloads with a row that did not fail are listed. */
typedef struct {
    const results_run *run;
    const char *reference; /* pymalloc, else the first arm; NULL if nothing was measured */
    GPtrArray *arms;
    GPtrArray *core_arms;
    GPtrArray *cpython_arms;
    /* The arms that are ranked. Our core and real CPython differ by more than the allocator, so
     * they meet only if neither has two arms. */
    GPtrArray *contenders;
    GPtrArray *workloads;
    GPtrArray *groups; /* of survey_group */
} survey;

survey *survey_new(const results_run *run);
void survey_free(survey *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(survey, survey_free)

static inline const char *name_at(const GPtrArray *names, guint index) {
    return g_ptr_array_index(names, index);
}

static inline const survey_group *survey_group_at(const survey *self, guint index) {
    return g_ptr_array_index(self->groups, index);
}

bool names_hold(const GPtrArray *names, const char *name);
/* "`a`, `b` and `c`", or past most names, "`a`, `b` and 5 more". Free with g_free. */
char *names_joined(const GPtrArray *names, guint most);

/* NULL if absent. */
const survey_group *survey_find_group(const survey *self, const char *name);
/* NAN if it was not measured. */
double survey_median(const survey *self, const char *workload, const char *arm, const char *metric);
/* The sum of the medians; NAN unless the arm has the metric for all of the workloads. */
double survey_total(const survey *self, const GPtrArray *workloads, const char *arm,
                    const char *metric);
/* Those of the workloads for which any arm has the metric. */
GPtrArray *survey_measured(const survey *self, const GPtrArray *workloads, const char *metric);
/* Those of the workloads whose peak RSS reaches LARGE_PEAK_BYTES on the reference. */
GPtrArray *survey_large(const survey *self, const GPtrArray *workloads);
/* Those of the workloads in which our core and real CPython make the same calls. */
GPtrArray *survey_like_for_like(const GPtrArray *workloads);

/* The arm that differs from this one only in having no freelists, or NULL. */
const char *survey_without_freelists(const survey *self, const char *arm);
/* Every arm if they are few; otherwise, all but the twins without freelists. */
GPtrArray *survey_arms_for_lines(const survey *self);
