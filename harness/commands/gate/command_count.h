/* Counts the instructions of all the processes of a side's command. */
#pragma once

#include "side_command.h"

/* Sets either `count`, or `reason` to why there is none. A `limit_s` of 0 waits for ever. Sides may
 * be counted at once. Fails only if valgrind cannot start or we are interrupted. */
bool command_count(const project *sides, side_index side, double limit_s, double *count,
                   char **reason, GError **error);
