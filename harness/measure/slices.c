#include "slices.h"

#include "child.h"
#include "errors.h"
#include "schedule.h"
#include "stats.h"

/* A wrong expectation must not starve an arm. */
#define MOST_STRETCH 8.0

static double slice_of(const sliced_work *work, guint who) {
    double slice_s = work->slice_s > 0 ? work->slice_s : SLICE_S;
    if (work->expected == NULL)
        return slice_s;
    double share = work->expected[who] / stats_geometric_mean(work->expected, work->count);
    return share > 0 ? slice_s * CLAMP(share, 1 / MOST_STRETCH, MOST_STRETCH) : slice_s;
}

bool slices_run(const sliced_work *work, GError **error) {
    g_autofree guint *order = g_new(guint, work->count);
    g_autofree bool *ended = g_new0(bool, work->count);
    for (guint left = work->count; left > 0;) {
        schedule_shuffle(order, work->count);
        for (guint i = 0; i < work->count; i++) {
            if (interrupted())
                return fail_run(error, "interrupted");
            if (ended[order[i]])
                continue;
            ended[order[i]] = work->advance(work->self, order[i], slice_of(work, order[i]));
            left -= ended[order[i]];
        }
    }
    return true;
}
