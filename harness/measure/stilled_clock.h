/* objbench's end of a clock that stands still while its process waits; see turn_clock.c. */
#pragma once

#include "turn_protocol.h"

#include <glib.h>

/* Zeroed, it is closed, and does nothing. */
typedef struct stilled_clock {
    turn_clock *shared;
    int file;
    double stopped_s;
} stilled_clock;

/* Gives the clock to whatever starts in `environment`. */
bool stilled_clock_open(stilled_clock *self, const char *libexec, GStrv *environment,
                        GError **error);
void stilled_clock_close(stilled_clock *self);

/* Call the first just after the process has stopped, and the second just before it goes on. */
void stilled_clock_stop(stilled_clock *self);
void stilled_clock_resume(stilled_clock *self);
