/* Who leads a group of like workloads, as one plain sentence. None calls an arm the best unless the
 * data sets it apart. */
#pragma once

#include "ranking.h"

/* The allocators, held against each other in time and in peak memory on one group. */
typedef struct {
    ranking *time, *peak;
} lead;

/* Ranks them on the workloads of the group that can tell them apart. */
lead lead_of(const survey *facts, const survey_group *group);
void lead_clear(lead *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lead, lead_clear)

/* NULL if fewer than two arms were measured. Free with g_free. */
char *lead_sentence(const lead *self);
/* The same for whole programs, as advice; and then a sentence on the other arms, or NULL. */
char *lead_advice(const lead *self, char **others);

/* "12% less time", "2.31× the time", or "about the same time" within the margin of a tie. */
formatted format_gap(double ratio, const char *noun);
