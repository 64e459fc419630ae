/* Times in seconds, on the steady clock. */
#pragma once

#include <time.h>

/* 0 if there is no such clock. */
static inline double seconds_on(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline double seconds_now(void) {
    return seconds_on(CLOCK_MONOTONIC);
}

/* A wait of this length, and of none if it is negative. */
static inline struct timespec timespec_of(double seconds) {
    long long ns = seconds > 0 ? (long long)(seconds * 1e9) : 0;
    return (struct timespec){.tv_sec = ns / 1000000000, .tv_nsec = ns % 1000000000};
}
