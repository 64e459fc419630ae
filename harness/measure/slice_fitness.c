#include "slice_fitness.h"

#include <math.h>

/* The same work takes up to 1.7 times as long in a machine's slow stretches, and more in slices if
 * it is bound by memory. */
#define LEAST_COST_RATIO 0.4
#define MOST_COST_RATIO 3.0
/* Below this, CPU time is mostly the luck of starting a process. */
#define COST_SLACK_NS 2e6
/* A stop wakes every thread, and so does going on. A lone busy thread pays a tenth of this share.
 */
#define WAKING_NS 3e3
#define MOST_WAKING_SHARE 0.01
#define FEW_WAKINGS 100

void solo_runs_add(solo_runs *self, const program_outcome *alone) {
    bool is_first = self->printed.count == 0;
    self->least_cpu_ns = is_first ? alone->cpu_ns : fmin(self->least_cpu_ns, alone->cpu_ns);
    self->most_cpu_ns = fmax(self->most_cpu_ns, alone->cpu_ns);
    self->least_wall_ns = is_first ? alone->wall_ns : fmin(self->least_wall_ns, alone->wall_ns);
    self->most_wall_ns = fmax(self->most_wall_ns, alone->wall_ns);
    self->most_sleeps = fmax(self->most_sleeps, alone->sleeps);
    self->stops_a_process |= alone->had_stopped_process;
    output_habit_add(&self->printed, &alone->printed);
}

const char *slices_objection(const solo_runs *alone, const program_outcome *sliced) {
    if (alone->stops_a_process)
        return "it stops processes of its own";
    if (sliced == NULL)
        return NULL;
    if (sliced->failure != NULL)
        return "it works alone, but fails when it is stopped and continued beside its copies";
    if (output_compare(&alone->printed, &sliced->printed) == OUTPUT_OTHER)
        return "it prints something else beside its copies than alone";
    if (sliced->cpu_ns < LEAST_COST_RATIO * alone->least_cpu_ns - COST_SLACK_NS)
        return "it does much less work beside its copies than alone";
    if (alone->most_cpu_ns > 0 &&
        sliced->cpu_ns > MOST_COST_RATIO * alone->most_cpu_ns + COST_SLACK_NS)
        return "it does much more work beside its copies than alone";
    double wakings = sliced->sleeps - alone->most_sleeps - FEW_WAKINGS;
    if (wakings * WAKING_NS > MOST_WAKING_SHARE * sliced->cpu_ns)
        return "each stop wakes its sleeping threads, which adds to its CPU time";
    return NULL;
}

/* Its threads share one core, and others may want that core too. */
double slices_timeout_s(const solo_runs *alone, double own_s) {
    double ample_s = 5 + 20 * fmax(alone->most_wall_ns, alone->most_cpu_ns) / 1e9;
    return own_s > 0 ? fmin(own_s, ample_s) : ample_s;
}
