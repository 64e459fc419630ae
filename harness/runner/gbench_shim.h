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
    /* They run around each trial, off the clock. */
    bool (*before)(void *argument);
    void (*after)(void *argument, uint64_t passes);
    void *argument;
    /* The passes of a trial. With 0 the library finds a number that takes `min_time_s`. */
    uint64_t passes;
    double min_time_s;
    /* How many timings to take; at least 1. */
    int repetitions;
    /* Calibrate by the wall clock. */
    bool threaded;
} gbench_request;

typedef struct gbench_timing {
    uint64_t passes;
    double cpu_ns_per_pass, wall_ns_per_pass;
} gbench_timing;

/* Fills in a timing for each repetition. False if a batch failed or one is missing. */
bool gbench_measure(const gbench_request *request, gbench_timing *timings);

/* Each does nothing outside a batch. */
void gbench_pause(void);
void gbench_resume(void);

#ifdef __cplusplus
}
#endif
