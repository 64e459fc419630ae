/* Replays a trace on the arms that give free memory back, and picks one. */
#pragma once

#include "diagnosis.h"

/* Its RSS is a prediction. */
typedef struct remedy {
    char *arm;
    /* The variables that give a real interpreter this arm, quoted for a shell. */
    char *environment;
    double end_bytes, peak_bytes, returned_bytes;
} remedy;

typedef struct remedies {
    /* Of remedy; NULL until they are tried. `advised` is one of them, or NULL. */
    GArray *tried;
    const remedy *advised;
} remedies;

void remedies_clear(remedies *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(remedies, remedies_clear)

/* `plan` is that of the diagnosis. Adds the arms and their rows to `run`. */
bool remedies_try(remedies *self, const measure_plan *plan, const census *process,
                  const diagnosis *found, results_run *run, GError **error);
