/* Progress on standard error: a bar with the time left on a terminal, plain lines elsewhere. */
#pragma once

#include <glib.h>

typedef struct progress progress;

progress *progress_new(void);
/* `done` runs from 0 to 1, in shares of the time. */
void progress_update(progress *self, double done, const char *label);
/* Prints a line of its own, without breaking the bar, which may be NULL. */
void progress_say(progress *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
void progress_free(progress *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(progress, progress_free)
