/* A run in the formats of other tools, as docs/file-formats.md describes them. */
#pragma once

#include "export_selection.h"

typedef struct export_format export_format;

/* NULL with a usage error that lists the formats. */
const export_format *export_find_format(const char *name, GError **error);

/* Returns the JSON, to free with g_free, and adds a line to `omissions` (of char *, which the
 * caller frees) on what the format could not hold. NULL with a usage error if it holds nothing. */
char *export_run(const export_format *format, const results_run *run, const selection *picked,
                 GPtrArray *omissions, GError **error);
