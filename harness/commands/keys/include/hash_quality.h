/* The built-in families and the avalanche test, under the current and the pre-3.8 tuple hash. */
#pragma once

#include "document.h"
#include "model.h"

#include <glib.h>
#include <json.h>

/* The section of a run that holds the survey, and that section_hash_quality draws. */
#define HASH_QUALITY_SECTION "hash_quality"

/* A new reference. The figures are counts, the same on every machine. `quick` makes the
 * families smaller. docs/keys.md describes the JSON. */
json_object *hash_quality_survey(gboolean quick);

/* Adds the section on hash quality, if the run has its data. */
void section_hash_quality(document *doc, const results_run *run);
