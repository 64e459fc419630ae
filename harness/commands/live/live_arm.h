/* Which arms to try on a program. */
#pragma once

#include "live_survey.h"

/* Checks --arms, which may be NULL, before anything runs. Returns an array of deployment, which are
 * of no use until live_arms_choose has fitted them to the program. */
GPtrArray *live_arms_read(const deployment_site *site, const char *list, GError **error);
/* Makes those the arms for this program, with its default first. `add_usual` adds all that can
 * matter to it, the most promising first. */
bool live_arms_choose(GPtrArray *arms, const deployment_site *site, const live_survey *survey,
                      bool add_usual, GError **error);

/* The arm's gc.threshold over the program's own; NAN if it has none. */
double live_threshold_factor(const deployment *self, const live_survey *survey);
