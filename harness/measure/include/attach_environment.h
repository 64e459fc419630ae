/* The harness's side of attach.h. */
#pragma once

#include <glib.h>

/* Changes `*environment` so that a Python started with it loads `plugin`, a file in `libexec`.
 * Any LD_PRELOAD that it has already is kept. Fails if objbench was built without CPython. */
gboolean attach_environment(GStrv *environment, const char *libexec, const char *plugin,
                            GError **error);
