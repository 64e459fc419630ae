/* What a sweep found, as a page. */
#pragma once

#include "publication.h"

bool sweep_draw(const results_run *run, publication *into, GError **error);
