/* A process that outlives us by a moment, to kill what we started. The kernel's parent-death signal
 * reaches our children, but not theirs, which may be stopped and would then stay for ever. */
#pragma once

#include <sys/types.h>

void guardian_watch_group(pid_t group);
/* Call it before the group's leader is reaped, as its number may then be used again. */
void guardian_forget_group(pid_t group);
