/* May a program be timed in slices beside its copies? Not if the copies get in each other's way, or
 * if being stopped changes its cost or behaviour. Its runs alone tell what it should be like. */
#pragma once

#include "programs.h"

/* What one arm's runs alone were like. Zeroed, it knows none. */
typedef struct solo_runs {
    output_habit printed;
    double least_cpu_ns, most_cpu_ns, least_wall_ns, most_wall_ns, most_sleeps;
    bool stops_a_process;
} solo_runs;

/* Takes in a good run that was not sliced. */
void solo_runs_add(solo_runs *self, const program_outcome *alone);

/* Why the arm must be timed plainly, as a static clause such as "it stops processes of its own", or
 * NULL. Ask with NULL before slicing it, and then of every sliced run, be it a failed one. After an
 * objection, drop that round for all arms. It needs a run alone. */
const char *slices_objection(const solo_runs *alone, const program_outcome *sliced);

/* The timeout for a sliced run, which may wait for ever on a copy. `own_s` is the user's, or 0. */
double slices_timeout_s(const solo_runs *alone, double own_s);
