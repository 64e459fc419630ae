/* Runs long work of several arms as if at once: each in shuffled order goes on for a short
 * slice while the others are stopped, so that all meet the same stretches of the machine. Compare
 * their CPU time. Never take memory from such a run, as allocators' timers may run on. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Long enough to refill the caches many times over, and short against the machine's moods. */
#define SLICE_S 0.005

typedef struct sliced_work {
    void *self;
    guint count;
    /* How long each is expected to take, in any unit, so that all end together. May be NULL. */
    const double *expected;
    /* A typical arm's slice; 0 means SLICE_S. */
    double slice_s;
    /* Lets an arm run for `seconds`, the first time by starting it, and stops it again.
     * Returns true once it has ended or failed. Pin all of them, and this thread, to one lane. */
    bool (*advance)(void *self, guint who, double seconds);
} sliced_work;

/* Fails only if interrupted. The arms that have not ended are then left stopped. */
bool slices_run(const sliced_work *work, GError **error);
