/* Asks the dynamic loader what an allocator makes of this process's environment, for those that
 * have no call that reads an option by name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Runs the loader with `arguments`, at most three before their NULL, and with `variable`, a
 * NAME=value or NULL, ahead of our environment. `text` gets the start of all that it prints. */
bool oc_backend_ask_loader(const char *const *arguments, const char *variable, char *text,
                           size_t size);
