/* What a run holds, sorted the way that its report asks about it. Lists are of names, borrowed from
 * the run and in its order. A function that returns a list gives the caller the array. */
#pragma once

#include "section.h"

#define MIB (1024.0 * 1024.0)

/* Below this peak, RSS shows page rounding and an allocator's start-up, not how it packs objects.
 */
#define LARGE_PEAK_BYTES MIB

/* A workload that makes fewer calls an operation than this says little about an allocator. */
#define FEWEST_CALLS_PER_OP 0.001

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
    GPtrArray *ranked_arms;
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
/* Of the row, or of the one that stands for it. NAN if it was not measured. */
double survey_median(const survey *self, const char *workload, const char *arm, const char *metric);
/* The reference's median time, times the arm's paired ratio to it and that ratio's interval: what
 * a plot must show to agree with the tables. Without the reference, the arm's own median. */
stats_estimate survey_time(const survey *self, const char *workload, const char *arm);
/* The verdict on a mean ratio of times over these workloads, as one of `comparisons` claims. */
stats_verdict survey_judge(const survey *self, stats_estimate ratio, const GPtrArray *workloads,
                           const char *arm, guint comparisons);
/* The sum of the medians; NAN unless the arm has the metric for all of the workloads. */
double survey_total(const survey *self, const GPtrArray *workloads, const char *arm,
                    const char *metric);
/* Those of the workloads for which any arm has the metric. */
GPtrArray *survey_measured(const survey *self, const GPtrArray *workloads, const char *metric);
/* Those of the workloads whose peak RSS reaches LARGE_PEAK_BYTES on the reference. */
GPtrArray *survey_large(const survey *self, const GPtrArray *workloads);
/* Those of the workloads in which our core and real CPython make the same calls. */
GPtrArray *survey_like_for_like(const survey *self, const GPtrArray *workloads);

/* Those of a group's workloads that tell allocators apart as a program would: they call the
 * allocator, and on a heap's first life. Each condition counts only if some workload meets it. */
GPtrArray *survey_telling(const survey *self, const survey_group *group);
bool survey_is_scaled_down(const survey *self);
bool survey_is_program(const survey *self, const char *workload);

/* The arms to rank on these workloads, which are of one group: no twin without freelists, and none
 * that only stands for another. On programs every arm is real CPython, so all of them meet. */
GPtrArray *survey_allocators(const survey *self, const GPtrArray *workloads);
/* Whether the run also has this arm with freelists. */
bool survey_is_twin(const survey *self, const char *arm);
/* The arm that differs from this one only in having no freelists, or NULL. */
const char *survey_without_freelists(const survey *self, const char *arm);
/* Whether the arm is an interpreter as it comes, with no setting changed. */
bool survey_is_plain_interpreter(const survey *self, const char *arm);
/* Every arm if they are few; otherwise, all but the twins without freelists. */
GPtrArray *survey_arms_for_lines(const survey *self);
