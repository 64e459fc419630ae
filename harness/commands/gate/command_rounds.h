/* Runs the rounds of one step of a command's gate: alone, in slices, in turns or under valgrind. */
#pragma once

#include "command_samples.h"

/* A gate_subject's `measure`, for a gate_command. */
bool command_measure(void *data, const gate_step *step, GError **error);
