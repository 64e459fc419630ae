/* Which line of Python is running on this thread, and which line of the program's own led to it. */
#pragma once

#pragma GCC visibility push(hidden)

void lines_start(void);

/* With the emitter's lock held; the GIL is not needed. Gives the line's entry, or 0 if there is
 * none, after emitting whatever objbench must know to read it. */
unsigned lines_current(void);

#pragma GCC visibility pop
