/* The escort goes with the command that a gate runs on each side: a preloaded library, and modules
 * that every Python loads at start-up. These variables tell it what to do; each may be absent. */
#pragma once

#define ESCORT_PART "objbench-escort.so"
/* Below the share folder. */
#define ESCORT_MODULES "escort"

/* A file to which it adds a mark, a real path and a NUL for each file that a process uses. */
#define ESCORT_LOG "OBJBENCH_ESCORT_LOG"
enum { ESCORT_EXECUTED = 'x', ESCORT_READ = 'r' };

/* What each Python's PYTHONPATH must start with, whatever a wrapper has made of it. */
#define ESCORT_PYTHONPATH "OBJBENCH_ESCORT_PYTHONPATH"

/* As lines: real paths of executables, and flags to add to their arguments. To the last flag goes
 * the first number that names no file in ESCORT_RESULTS, unless ESCORT_LISTING is a file to add
 * their standard output to. */
#define ESCORT_EXECUTABLES "OBJBENCH_ESCORT_EXECUTABLES"
#define ESCORT_FLAGS "OBJBENCH_ESCORT_FLAGS"
#define ESCORT_RESULTS "OBJBENCH_ESCORT_RESULTS"
#define ESCORT_LISTING "OBJBENCH_ESCORT_LISTING"

/* The folder in which cachegrind writes COUNT_FILE and a process's number. It drops what came
 * before an exec, and starts a forked child from its parent's count. So the escort leaves a
 * COUNT_FILE before each exec, and each child's starting count as INHERITED_FILE and its number. */
#define ESCORT_COUNTS "OBJBENCH_ESCORT_COUNTS"
#define COUNT_FILE "cachegrind."
#define INHERITED_FILE "inherited."
