/* What a runner may see of the workload that replays a trace. */
#pragma once

#include "workload.h"

/* By slot: NULL where vacant, a block's start, or 1 past it for a native block. */
uint8_t *const *replay_blocks(const wl_context *context, size_t *slots);
