/* What a recorded program does, as the JSON that docs/recording.md describes. */
#pragma once

#include <glib.h>
#include <json.h>

/* Reads the whole trace. The caller owns the result. NULL, with a usage error that names the file,
 * if it is damaged. */
json_object *trace_summarise(const char *path, GError **error);
