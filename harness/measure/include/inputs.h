/* Checks users' input files before anything is measured. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Either may be NULL. A trace that is cut short but usable gets a warning on standard error. */
bool inputs_check(const char *keys, const char *const *traces, GError **error);
