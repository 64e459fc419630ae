/* What profiles look like to the user: the page, and folded stacks for each job and arm. */
#pragma once

#include "publication.h"

bool profile_draw(const results_run *run, publication *into, GError **error);
