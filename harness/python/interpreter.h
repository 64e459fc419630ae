/* What plug-ins share: the two ends of a program's life, and the real freelists. Include it first,
 * as it brings in Python.h. */
#pragma once

#include "cpython.h"

/* Call from objbench_plugin_load. Both functions run with the GIL: `start` before the first import,
 * and `finish` after the program's threads and atexit functions but before its modules are torn
 * down. `finish` also runs in a forked child, and not at all after os._exit, a fatal signal, or in
 * a program that embeds Python. */
void interpreter_watch(void (*start)(void), void (*finish)(void));

/* Empties the main interpreter's freelists and keeps them off for good. Call from `start`. */
void interpreter_disable_freelists(void);
