/* Which arms to try on a program. */
#pragma once

#include "deployment.h"

/* Checks --arms, which may be NULL, before anything runs. Returns an array of deployment, which are
 * of no use until live_arms_choose has fitted them to the program. */
GPtrArray *live_arms_read(const deployment_site *setting, const char *list, GError **error);
/* Makes those the arms for the program that gave this testimony, with its default first.
 * `add_usual` adds all that are worth trying. */
bool live_arms_choose(GPtrArray *arms, const deployment_site *setting, const testimony *program,
                      bool add_usual, GError **error);
