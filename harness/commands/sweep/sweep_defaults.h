/* The values that a sweep tries when it is given none. */
#pragma once

#include "installation.h"

/* Comma-separated, to free with g_free; NULL if none are known. `help` is that of the backend's
 * setting, or NULL if the backend does not have it. */
char *sweep_default_values(const installation *install, const char *backend, const char *setting,
                           const char *help);
