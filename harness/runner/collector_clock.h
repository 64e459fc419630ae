/* Times the collections of one pass, in CPU time. Reading a clock around each would disturb a timed
 * pass, so the memory pass does it: that has the arm's own allocator, and is never stopped. */
#pragma once

#include "clock.h"
#include "sample.h"

#include <math.h>

typedef struct collector_clock {
    double pass_ns, collecting_ns, longest_ns, began_ns;
} collector_clock;

/* Around the pass, and the other way round for whatever the runner does in the middle of it. */
static inline void collector_clock_pass(collector_clock *self, bool begins) {
    self->pass_ns += (begins ? -1 : 1) * clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

static inline void collector_clock_collection(collector_clock *self, bool begins) {
    double now_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    if (!begins) {
        self->collecting_ns += now_ns - self->began_ns;
        self->longest_ns = fmax(self->longest_ns, now_ns - self->began_ns);
    }
    self->began_ns = now_ns;
}

static inline void collector_clock_report(const collector_clock *self, sample *into) {
    sample_set(into, self->collecting_ns / self->pass_ns, "gc_share");
    sample_set(into, self->longest_ns, "gc_longest_pause_ns");
}
