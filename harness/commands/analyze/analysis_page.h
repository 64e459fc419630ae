/* Draws an analysis from its stored JSON. */
#pragma once

#include "publication.h"

bool analysis_draw(const results_run *run, publication *into, GError **error);
