#include "metric.h"

#include <glib.h>

metric_unit metric_unit_of(const char *metric) {
    if (g_str_has_suffix(metric, "ns_per_op"))
        return UNIT_NS_PER_OP;
    if (g_str_has_suffix(metric, "_ns"))
        return UNIT_NS;
    if (g_str_has_suffix(metric, "_bytes") || g_str_has_prefix(metric, "bytes_"))
        return UNIT_BYTES;
    if (g_str_has_suffix(metric, "_per_op"))
        return UNIT_COUNT_PER_OP;
    return UNIT_COUNT;
}

const char *metric_unit_name(metric_unit unit) {
    static const char *const names[] = {
        [UNIT_NS_PER_OP] = "ns/op",       [UNIT_NS] = "ns",       [UNIT_BYTES] = "bytes",
        [UNIT_COUNT_PER_OP] = "count/op", [UNIT_COUNT] = "count",
    };
    return names[unit];
}

metric_direction metric_direction_of(const char *metric) {
    if (g_str_has_suffix(metric, "hits") || g_str_has_suffix(metric, "_per_second"))
        return HIGHER_IS_BETTER;
    return LOWER_IS_BETTER;
}
