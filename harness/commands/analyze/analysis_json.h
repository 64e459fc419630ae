/* What `analyze` stores and exports. docs/analyze.md describes each. */
#pragma once

#include "diagnosis.h"

#define ANALYSIS_SECTION "analysis"
#define ANALYSIS_FORMAT "objbench-analysis"
#define ANALYSIS_FILE "analysis.json"
enum { ANALYSIS_VERSION = 1 };

/* The caller owns the result. */
json_object *analysis_to_json(const char *trace, const holdings *program, const diagnosis *found);

/* Attaches every line, as folded stacks. */
void analysis_attach_stacks(const holdings *program, output_folder *out);
