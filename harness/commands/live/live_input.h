/* Gives every run of the program the same standard input: ours. A file is rewound. A pipe is passed
 * on to the first run as it arrives, so one that never closes holds nothing up, and later runs
 * read a copy. A terminal is not passed on. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct live_input live_input;

/* A copy, if one is needed, goes in the folder `scratch`. */
live_input *live_input_new(const char *scratch);
void live_input_free(live_input *self);

/* A descriptor for one run, which the caller closes; -1 with an error. */
int live_input_begin(live_input *self, GError **error);
/* Call when that run has ended. Fails if the copy could not be written. */
bool live_input_end(live_input *self, GError **error);
