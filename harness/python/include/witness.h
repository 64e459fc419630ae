/* What the witness, preloaded into each of a program's processes, tells objbench. It appends its
 * whole testimony to one file whenever a process is born, executes, starts Python or ends. */
#pragma once

#include "process_memory.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define WITNESS_LIBRARY "objbench-witness.so"
/* Names the file. Without it the witness does nothing. */
#define WITNESS_FILE_VARIABLE "OBJBENCH_WITNESS"
/* If set, the last reading tells written pages of files from the heap, however long that takes. */
#define WITNESS_EXACT_VARIABLE "OBJBENCH_WITNESS_EXACT"

/* The plug-in for what needs an interpreter's internals. It obeys these two, as "off" and "on". */
#define PROBE_PLUGIN "objbench-live.so"
#define PROBE_FREELISTS_VARIABLE "OBJBENCH_FREELISTS"
#define PROBE_COUNT_VARIABLE "OBJBENCH_COUNT_CALLS"

typedef enum { RUNTIME_OTHER, RUNTIME_CPYTHON, RUNTIME_PYPY } witness_runtime;

/* Whether malloc's library recognises a block as its own. Not every library can be asked. */
typedef enum { BLOCKS_UNKNOWN, BLOCKS_DENIED, BLOCKS_OWNED } witness_blocks;

typedef struct testimony {
    int pid, parent;
    /* AT_RANDOM, which changes with each exec. */
    uint64_t image;
    /* The process's own CPU time, now and when this image began. */
    double cpu_ns, earlier_cpu_ns;
    char executable[512];

    /* Empty if malloc is in the executable. */
    char malloc_library[512];
    bool malloc_is_glibc;
    witness_blocks malloc_blocks;
    /* The variables that tune an allocator, each as NAME=value and a newline. */
    char tuning[1024];

    witness_runtime runtime;
    /* These are for CPython, as it stood before its first import. */
    char python_version[32];
    bool is_free_threaded, freelists_are_off;
    /* As in PYTHONMALLOC; empty if the interpreter cannot be asked. */
    char object_allocator[32];
    /* For small objects, and for blocks too large for pymalloc's pools. */
    witness_blocks small_blocks, large_blocks;
    uint64_t arenas_served;
    process_memory start;
    atomic_uint_fast64_t allocator_calls;

    /* At exit; in CPython, before its modules are torn down. A forked child reads no memory. */
    bool has_ended;
    process_memory end;
    double end_pss_bytes;
} testimony;

/* For the plug-in, which finds it by name: examines the interpreter, if that is still to be done,
 * and returns the testimony to add to. Needs the GIL. */
__attribute__((visibility("default"))) testimony *objbench_witness_python(void);
