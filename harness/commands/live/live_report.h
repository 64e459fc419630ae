/* What objbench live writes, drawn from the results alone. */
#pragma once

#include "document.h"
#include "model.h"

#define LIVE_FORMAT "objbench-live"
#define LIVE_VERSION 1

/* live.json, as docs/live.md describes it. The caller owns it. */
json_object *live_to_json(const results_run *run);

/* The whole report, or with `brief` the part for a terminal, which ends with the advice. */
document *live_document(const results_run *run, bool brief);

/* Its sections. The second adds nothing to a run without a replay. */
void live_add_advice(document *doc, const results_run *run);
void live_add_accuracy(document *doc, const results_run *run, bool brief);

/* Every warning that the report gives, as an array of text. */
GPtrArray *live_warnings(const results_run *run);
/* Those of the section on predictions. */
void live_add_accuracy_warnings(GPtrArray *warnings, const results_run *run);

/* What deploys an arm, as deployment.h describes them. The first is borrowed, and NULL for an arm
 * that was left out. */
const char *live_deployment(const results_run *run, const char *arm);
char *live_preparation(const results_run *run, const char *arm);
