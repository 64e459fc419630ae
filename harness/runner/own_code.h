/* Where a file's code lies in physical memory can slow it steadily, in every process that maps it:
 * one copy of a runner took half as long again as another with the same bytes. With pages of its
 * own, a process has such luck for one round only, and the interval covers it. */
#pragma once

/* Gives this process a private copy of all loaded code. Code that may not be written stays shared.
 */
void own_code_take(void);
