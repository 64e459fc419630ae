#include "group_means.h"

#include <math.h>

static void clear_mean(gpointer mean) {
    g_free(((group_mean *)mean)->group);
}

static group_mean *mean_for(GArray *means, const comparison_row *row) {
    g_autofree char *group = results_group_of(row->workload);
    for (guint i = means->len; i-- > 0;) {
        group_mean *mean = &g_array_index(means, group_mean, i);
        if (g_str_equal(mean->group, group) && g_str_equal(mean->arm, row->arm))
            return mean;
    }
    g_array_append_vals(means, &(group_mean){.group = g_steal_pointer(&group), .arm = row->arm}, 1);
    return &g_array_index(means, group_mean, means->len - 1);
}

GArray *group_means_of(const comparison *verdicts) {
    GArray *means = g_array_new(false, false, sizeof(group_mean));
    g_array_set_clear_func(means, clear_mean);
    /* Until the second loop, `ratio` sums logarithms and `high` the squares of their margins. */
    for (guint i = 0; verdicts->has_groups && i < verdicts->rows->len; i++) {
        const comparison_row *row = comparison_row_at(verdicts, i);
        if (row->metric == NULL || row->metric->kind != KIND_TIME || !isfinite(row->change))
            continue;
        group_mean *mean = mean_for(means, row);
        double change = log1p(row->change / row->old);
        mean->workloads++;
        mean->ratio += change;
        mean->high += pow(log1p(row->high / row->old) - change, 2);
    }
    for (guint i = 0; i < means->len; i++) {
        group_mean *mean = &g_array_index(means, group_mean, i);
        double margin = exp(sqrt(mean->high) / mean->workloads);
        mean->ratio = exp(mean->ratio / mean->workloads);
        mean->low = mean->ratio / margin;
        mean->high = mean->ratio * margin;
    }
    return means;
}
