/* Times CPython's collector, and gives it an arm's settings. All of these need the GIL. */
#pragma once

#include "witness.h"

/* Before the first import. */
void collector_start(testimony *told, bool runs_site);
/* Once the module posix exists, and before the program runs. Returns whether `told` changed. */
bool collector_await_fork(testimony *told);
/* After the program's atexit functions. */
void collector_finish(testimony *told);
