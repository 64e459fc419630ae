/* The environment variables that steer an allocator, Python's included. */
#pragma once

#include <stdbool.h>

/* `entry` is NAME=value. These are the ones that no arm inherits. */
bool variable_tunes_allocator(const char *entry);
/* Those too, and the ones of allocators that only a user's library or program brings. */
bool variable_may_tune_allocator(const char *entry);
