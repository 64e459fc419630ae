/* Runs instructions on the linked object model, and describes all that each one did. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef enum { STEP_DONE, STEP_UNFIT, STEP_MALFORMED } step_result;

/* An episode starts with None in every register. Closing returns the blocks left allocated. */
void machine_open(uint32_t hash_seed);
size_t machine_close(void);

/* Sets `observation` to the result or error; the registers named; the collector's counts and the
 * freelists' lengths; and the allocator calls. Nothing runs if an operand is of the wrong kind. */
step_result machine_step(const char *line, GString *observation);
