/* What a replay predicts for the program that was recorded. */
#pragma once

#include "estimate.h"

/* The program's CPU time on a row's arm, as a multiple of `program_cpu_ns`, its time on the
 * reference. The replay is the allocation alone, so what it gains or loses is added to that. */
stats_estimate predict_cpu_ratio(const results_row *replay, const results_row *reference,
                                 double program_cpu_ns);
