/* What objbench live writes, drawn from the results alone. */
#pragma once

#include "document.h"
#include "model.h"

#define LIVE_FORMAT "objbench-live"
#define LIVE_VERSION 1

/* live.json, as docs/live.md describes it. The caller owns it. */
json_object *live_to_json(const results_run *run);

/* The whole report, or with `brief` the part for a terminal. */
document *live_document(const results_run *run, bool brief);

/* Its sections. The second adds nothing to a run without a replay. */
void live_add_advice(document *doc, const results_run *run);
void live_add_accuracy(document *doc, const results_run *run, bool brief);

/* Every warning that the report gives, as an array of text. */
GPtrArray *live_warnings(const results_run *run);
/* Those of the section on predictions. */
void live_add_accuracy_warnings(GPtrArray *warnings, const results_run *run);

/* Where a line of Python goes, as in "Add this line ...". */
const char *live_python_place(const results_run *run);
/* What an arm's line of Python does besides, in sentences; NULL if it has none. */
char *live_side_effects(const results_run *run, const char *arm);

/* Adds a row that starts with an arm's name, which in a terminal may need a line of its own. */
void live_start_row(document_table *table, cell_style style, const char *arm, bool brief);
