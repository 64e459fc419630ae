/* Times in seconds, on the steady clock. */
#pragma once

#include <time.h>

static inline double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A wait of this length, and of none if it is negative. */
static inline struct timespec timespec_of(double seconds) {
    long long ns = seconds > 0 ? (long long)(seconds * 1e9) : 0;
    return (struct timespec){.tv_sec = ns / 1000000000, .tv_nsec = ns % 1000000000};
}
