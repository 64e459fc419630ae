/* What `analyze` stores and exports. docs/analyze.md describes each. */
#pragma once

#include "analysis.h"
#include "publication.h"

#define ANALYSIS_SECTION "analysis"
#define ANALYSIS_FORMAT "objbench-analysis"
#define ANALYSIS_FILE "analysis.json"
/* Version 2 only has more members, so version 1 reads as it is. */
enum { ANALYSIS_VERSION = 2 };

/* The caller owns each result. */
json_object *analysis_process_to_json(const char *trace, const census *process,
                                      const diagnosis *found);
json_object *analysis_to_json(const analysis *self);

/* Attaches every line, as folded stacks. */
void analysis_attach_stacks(const holders *known, output_folder *out);
