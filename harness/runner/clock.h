/* Clocks, for what Google Benchmark does not time. */
#pragma once

#include <time.h>

static inline double clock_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static inline double clock_ms(void) {
    return clock_ns(CLOCK_MONOTONIC) / 1e6;
}
