/* Tells whether a keys file can be used, before anything is measured. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define KEYS_MESSAGE_BYTES 512

/* Reads the whole file. On failure `message` holds "PATH:LINE:COLUMN: cause", or "PATH: cause".
 * A pipe is refused, because every runner reads the file again. */
bool keys_check(const char *path, char message[KEYS_MESSAGE_BYTES]);
