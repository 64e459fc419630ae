/* The tables of one job's profile. Every arm must have samples. */
#pragma once

#include "document.h"
#include "profile.h"
#include "stats.h"

/* The second arm's time less the first's, from paired rounds. */
stats_estimate profile_difference(const job_profile *profile, const char *metric);

void profile_table_of_parts(document *doc, const job_profile *profile, gboolean sees_kernel);
void profile_table_of_events(document *doc, const job_profile *profile);
void profile_table_of_functions(document *doc, const arm_profile *self);
/* For two arms: the functions whose own time differs most. */
void profile_table_of_changes(document *doc, const job_profile *profile);
