/* How the results moved over several runs. No sample of one run is pooled with another's. */
#pragma once

#include "document.h"
#include "export_selection.h"

#define HISTORY_MAX_METRICS 8

/* `by_date` holds stored_run. Free with document_free. NULL with a usage error if a run
 * has no date, or too many metrics are picked. */
document *history_document(const GPtrArray *by_date, const selection *picked, GError **error);
