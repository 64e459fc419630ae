/* Every hash on the built-in families of keys, in the avalanche test, and on the clock. */
#pragma once

#include "arms.h"
#include "document.h"
#include "model.h"

#include <json.h>

/* The section of a run that holds the survey, and that section_hash_quality draws. */
#define HASH_QUALITY_SECTION "hash_quality"
#define HASH_QUALITY_FORMAT "objbench-hash-quality"

/* A new reference; docs/hashes.md describes it. `quick` makes the families smaller, and times fewer
 * rounds. */
json_object *hash_quality_survey(const installation *install, const arm_extras *extras, bool quick,
                                 GError **error);

/* Adds the section on hash quality, if the run has its data. */
void section_hash_quality(document *doc, const results_run *run);
