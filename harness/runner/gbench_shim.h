/* Google Benchmark for C callers. The library picks the number of passes and reads the clocks;
 * the loop stays on the C side, which gets all the passes of a trial in one call. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gbench_request {
    bool (*batch)(void *argument, uint64_t passes);
    void *argument;
    double min_time_s;
    /* Exactly one pass, with no calibration. */
    bool once;
    /* Calibrate by the wall clock. */
    bool threaded;
} gbench_request;

typedef struct gbench_timing {
    double cpu_ns_per_pass, wall_ns_per_pass;
} gbench_timing;

/* False if a batch failed or the library reported no timing. */
bool gbench_measure(const gbench_request *request, gbench_timing *timing);

/* Each does nothing outside a batch. */
void gbench_pause(void);
void gbench_resume(void);

#ifdef __cplusplus
}
#endif
