/* What profiles look like to the user. */
#pragma once

#include "document.h"
#include "profile.h"

/* `profiles` is an array of job_profile, and `script` the text of flame_graph.js. */
document *profile_to_document(const GPtrArray *profiles, const profile_tools *tools,
                              const char *script);

/* Writes WORKLOAD-ARM.folded for each job and arm. */
gboolean profile_write_folded(const GPtrArray *profiles, const char *folder, GError **error);
