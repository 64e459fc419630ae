/* The traces of one recording that followed its processes. */
#pragma once

#include <glib.h>

/* app.trace is followed by app.1.trace, app.2.trace and so on. Free with g_free. */
char *trace_family_path(const char *first, unsigned number);

/* `first`, and those of its numbered files that the same recording wrote, in order. `strangers`
 * gets how many others there are: of an earlier recording, or too old to say. */
GStrv trace_family_find(const char *first, unsigned *strangers);
