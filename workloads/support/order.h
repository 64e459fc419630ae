/* The order in which a pass takes its inputs. Passes repeat, and a branch predictor learns any
 * sequence of some ten thousand outcomes that does. So the inputs stay, and their order changes. */
#pragma once

#include "random.h"
#include "workload.h"

/* Numbers that are this pass's own. What they decide must not reach the checksum. */
static inline wl_random wl_pass_random(const wl_context *context) {
    wl_random start = {context->seed ^ context->pass << 32};
    return (wl_random){wl_random_next(&start)};
}

/* A walk over indices, computed as it goes so that no array of them competes for the caches. */
typedef struct wl_lap {
    uint32_t at, multiplier, increment, mask;
} wl_lap;

/* Any `count` successive steps visit each index below `count`, a power of two, once: this is a
 * linear congruential generator with a full period. */
static inline wl_lap wl_lap_shuffled(wl_random *random, size_t count) {
    uint64_t bits = wl_random_next(random);
    return (wl_lap){.at = (uint32_t)(bits >> 42),
                    .multiplier = (uint32_t)(bits >> 21) << 3 | 5,
                    .increment = (uint32_t)bits | 1,
                    .mask = (uint32_t)count - 1};
}

static inline wl_lap wl_lap_ascending(size_t first) {
    return (wl_lap){.at = (uint32_t)first, .multiplier = 1, .increment = 1, .mask = UINT32_MAX};
}

static inline size_t wl_lap_next(wl_lap *lap) {
    size_t index = lap->at & lap->mask;
    lap->at = lap->at * lap->multiplier + lap->increment;
    return index;
}
