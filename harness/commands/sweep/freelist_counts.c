#include "freelist_counts.h"

#include "estimate.h"
#include "metric.h"

#include <math.h>
#include <string.h>

#define HITS ".hits"

static double counter(const results_row *row, const char *list, const char *suffix) {
    g_autofree char *metric = g_strconcat(list, suffix, NULL);
    return estimate_median(row, metric);
}

GPtrArray *freelists_in_use(const results_row *row, const char *setting) {
    GPtrArray *lists = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *prefix = g_strconcat(setting, ".", NULL);
    for (guint i = 0; row != NULL && i < row->series->len; i++) {
        const char *metric = ((const results_series *)row->series->pdata[i])->metric;
        if (!g_str_has_prefix(metric, prefix) || !g_str_has_suffix(metric, HITS))
            continue;
        g_autofree char *list = g_strndup(metric, strlen(metric) - strlen(HITS));
        if (counter(row, list, HITS) + counter(row, list, ".misses") > 0)
            g_ptr_array_add(lists, g_steal_pointer(&list));
    }
    return lists;
}

freelist_counts freelist_counts_of(const results_row *row, const char *setting) {
    if (isnan(estimate_median(row, METRIC_CALLS)))
        return (freelist_counts){NAN, NAN, NAN};
    freelist_counts sum = {0};
    g_autoptr(GPtrArray) lists = freelists_in_use(row, setting);
    for (guint i = 0; i < lists->len; i++) {
        const char *list = lists->pdata[i];
        double peak = counter(row, list, ".peak_pinned_bytes");
        sum.hits += counter(row, list, HITS);
        sum.requests += counter(row, list, HITS) + counter(row, list, ".misses");
        sum.pinned_bytes += isnan(peak) ? counter(row, list, ".pinned_bytes") : peak;
    }
    return sum;
}
