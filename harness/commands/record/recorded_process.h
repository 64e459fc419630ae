/* Runs the user's program as if objbench were not there: same descriptors, terminal, process group
 * and ignored signals. A signal sent to objbench goes on to the program. One at a time. */
#pragma once

#include <glib.h>
#include <semaphore.h>
#include <stdbool.h>

/* Posts `news` whenever the program may have ended. */
bool recorded_process_start(char **argv, char **environment, sem_t *news, GError **error);

/* Never blocks. True once the program has ended, with its wait status. */
bool recorded_process_ended(int *wait_status);

/* Returns the program's exit status, or dies by the signal that killed it. */
int recorded_process_mimic(int wait_status);
