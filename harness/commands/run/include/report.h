/* The report of one run. Call document_set_share_folder first. */
#pragma once

#include "document.h"
#include "model.h"

/* The whole report, before it has a format. Free with document_free. */
document *report_document(const results_run *run);

/* The text of summary.csv. Free with g_free. */
char *report_summary_csv(const results_run *run);

/* The compact table that ends a run, for document_print. Free with document_free. */
document *report_brief(const results_run *run);

/* Adds a section that lists the run's context, and its arms with their versions. */
void report_add_machine(document *doc, const results_run *run);
