/* The one place that knows what earlier builds stored. Nothing else asks whether a file is old. */
#pragma once

#include <json.h>

/* Fills in, in place, what a file of any of our formats would say if it were written today. Leaves
 * other JSON, and members of the wrong shape, for their readers to refuse. `path` is the file's. */
void upgrade_stored(json_object *root, const char *path);
