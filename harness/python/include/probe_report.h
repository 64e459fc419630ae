/* What the probe inside the real interpreter tells the harness, through a file that both map. */
#pragma once

#include "process_memory.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define PROBE_PLUGIN "objbench-live.so"
/* Names the file. Without it the plug-in measures nothing. */
#define PROBE_REPORT_VARIABLE "OBJBENCH_LIVE_REPORT"
/* With the value "off", the plug-in turns the interpreter's freelists off. */
#define PROBE_FREELISTS_VARIABLE "OBJBENCH_FREELISTS"

/* Not 0, so that a wrapper script does not take the program for done. */
enum { PROBE_PROVED_STATUS = 75 };

typedef enum {
    /* Exits after the proof, before the program's first line. */
    PROBE_PROVE,
    PROBE_MEASURE,
    PROBE_COUNT,
} probe_task;

/* Whether malloc's library recognises a block as its own. Not every library can be asked. */
typedef enum { WITNESS_ABSENT, WITNESS_DENIES, WITNESS_VOUCHES } probe_witness;

typedef struct probe_proof {
    char python_version[32];
    /* The interpreter's name for its object allocator, as in PYTHONMALLOC. */
    char object_allocator[32];
    char malloc_library[PATH_MAX];
    bool malloc_is_glibc;
    /* For small objects, and for blocks too large for pymalloc's pools. */
    probe_witness small_blocks, large_blocks;
    bool freelists_in_use;
    uint64_t arenas_served;
    /* The variables that tune an allocator, each as NAME=value and a newline. */
    char tuning[2048];
} probe_proof;

/* All zeros if /proc could not be read. */
typedef struct probe_report {
    probe_task task;
    /* How many interpreters the command started. Only the first writes what follows. */
    atomic_int interpreters;
    atomic_int pid;
    bool started, finished;
    probe_proof proof;
    process_memory start, end;
    double subprocess_cpu_ns;
    uint64_t allocator_calls;
} probe_report;

/* Whether an entry of the environment belongs in `tuning`. mimalloc ignores case. */
static inline bool probe_is_tuning(const char *entry) {
    static const char *const prefixes[] = {"MALLOC_", "MIMALLOC_", "TCMALLOC_",
                                           "GLIBC_TUNABLES=", "OBJBENCH_ARENAS="};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncasecmp(entry, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}
