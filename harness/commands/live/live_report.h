/* What objbench live writes. In each call, `arms` holds the live_arm of each arm of the run. */
#pragma once

#include "document.h"
#include "model.h"

#define LIVE_FORMAT "objbench-live"
#define LIVE_VERSION 1

/* live.json, as docs/live.md describes it. The caller owns it. */
json_object *live_to_json(const results_run *run, const GPtrArray *arms);

/* The whole report, or with `brief` the part for a terminal, which ends with the advice. */
document *live_document(const results_run *run, const GPtrArray *arms, bool brief);

/* Its sections. The second adds nothing to a run without a replay. */
void live_add_advice(document *doc, const results_run *run, const GPtrArray *arms);
void live_add_accuracy(document *doc, const results_run *run, bool brief);
