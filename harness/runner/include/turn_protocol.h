/* What objbench and a runner say to each other when arms take turns. For each workload:
 *
 *   objbench                 the runner
 *   an order             ->  sets up, warms up and calibrates; replies with one timing and `passes`
 *   an order with the plan ->  gets ready; replies
 *   an order, `turns` times ->  takes a turn; replies, the last time with every turn's timing
 *   an order             ->  tears down; replies
 *
 * Between a reply and the next order the runner does nothing. A runner that fails just exits. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* A build has this part if its runners speak this protocol. Change the name with the protocol. */
#define TURN_CLOCK_PART "objbench-turn-clock.so"

/* Names a file that holds a turn_clock, which that part takes off the process's clocks. */
#define TURN_CLOCK_VARIABLE "OBJBENCH_TURN_CLOCK"
/* If set, only calls from allocators see that clock: a user's program may wait for a deadline. */
#define TURN_CLOCK_ALLOCATORS_VARIABLE "OBJBENCH_CLOCK_FOR_ALLOCATORS"

typedef struct turn_clock {
    _Atomic int64_t waited_ns;
} turn_clock;

enum { TURN_CHANNEL_FD = 3, MOST_TURNS = 32 };

typedef struct turn_order {
    /* A turn is `warm_passes` untimed passes, and then `passes` timed ones. */
    uint64_t turns, warm_passes, passes;
} turn_order;

/* A freelist hands blocks back in reverse, so odd and even passes can differ in speed by a sixth.
 * Where every turn would time the same kind, one more pass halfway changes over to the other. */
static inline uint64_t turn_warm_passes(const turn_order *plan, uint64_t turn) {
    bool in_step = plan->passes % 2 == 1 && plan->warm_passes % 2 == 1;
    return plan->warm_passes + (in_step && turn == plan->turns / 2);
}

typedef struct turn_reply {
    /* How many passes fill a turn. */
    uint64_t passes;
    /* Of one pass. Both are 0 after the set-up of a workload that must be timed cold. */
    double cpu_ns[MOST_TURNS], wall_ns[MOST_TURNS];
} turn_reply;
