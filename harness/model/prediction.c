#include "prediction.h"

#include "metric.h"

stats_estimate predict_cpu_ratio(const results_row *replay, const results_row *reference,
                                 double program_cpu_ns) {
    stats_estimate ratio = estimate_ratio(replay, reference, METRIC_TIME);
    if (ratio.count == 0)
        return ratio;
    double share =
        estimate_median(reference, METRIC_TIME) * (double)reference->operations / program_cpu_ns;
    return (stats_estimate){1 + (ratio.value - 1) * share, 1 + (ratio.low - 1) * share,
                            1 + (ratio.high - 1) * share, ratio.count};
}
