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

/* An arm's gc.threshold and gc.freeze, which the witness applies as their lines of Python would. */
#define WITNESS_THRESHOLD_VARIABLE "OBJBENCH_GC_THRESHOLD"
#define WITNESS_FREEZE_VARIABLE "OBJBENCH_GC_FREEZE"
#define WITNESS_FREEZE_AT_FORK "fork"
#define WITNESS_FREEZE_AT_EXIT "exit"
/* Preloaded beside the witness, it fills in a ledger's threads and mappers. */
#define SURVEY_LIBRARY "objbench-survey.so"

/* The plug-in for what needs an interpreter's internals. It obeys these two, as "off" and "on". */
#define PROBE_PLUGIN "objbench-live.so"
#define PROBE_FREELISTS_VARIABLE "OBJBENCH_FREELISTS"
#define PROBE_COUNT_VARIABLE "OBJBENCH_COUNT_CALLS"

typedef enum { RUNTIME_OTHER, RUNTIME_CPYTHON, RUNTIME_PYPY } witness_runtime;

/* Whether malloc's library recognises a block as its own. Not every library can be asked. */
typedef enum { BLOCKS_UNKNOWN, BLOCKS_DENIED, BLOCKS_OWNED } witness_blocks;

typedef struct collector_tally {
    double cpu_ns, longest_pause_ns, collections, freed_objects;
} collector_tally;

static inline void collector_tally_add(collector_tally *sum, const collector_tally *more) {
    sum->cpu_ns += more->cpu_ns;
    sum->collections += more->collections;
    sum->freed_objects += more->freed_objects;
    if (more->longest_pause_ns > sum->longest_pause_ns)
        sum->longest_pause_ns = more->longest_pause_ns;
}

enum { WITNESS_MAPPERS = 8, WITNESS_NAME_BYTES = 64 };

/* A shared object that maps anonymous memory itself, and the most of it that was resident. */
typedef struct witness_mapper {
    char name[WITNESS_NAME_BYTES];
    double most_bytes;
} witness_mapper;

/* A process keeps this up to date in the file, so that it survives a signal. It is all zeros but
 * in the first testimony of an image, and in a process that is neither CPython nor surveyed. */
typedef struct witness_ledger {
    /* Before and after the last atexit function. */
    collector_tally gc_running, gc_at_exit;
    /* The process's own CPU time as it left, shutdown included. */
    double last_cpu_ns;
    bool is_kept, has_frozen;
    /* The survey's. The second is about the collections at exit. */
    bool has_threads, finalisers_wrote;
    /* At the end: what the mappers hold, and all that malloc and CPython have mapped. */
    double explained_bytes;
    witness_mapper mappers[WITNESS_MAPPERS];
} witness_ledger;

typedef struct testimony {
    int pid, parent;
    /* It has executed nothing since. */
    bool is_forked;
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
    /* Under -E or -I, no variable of Python's counts. */
    bool ignores_environment;
    /* A number, or "random". */
    char hash_seed[16];
    /* Whether the ledger has every collection, and whether gc.freeze is set up. */
    bool times_collector, will_freeze;
    /* The young generation's, at first and at the end; 0 if the collector is off. */
    long first_gc_threshold, gc_threshold;
    process_memory start;
    atomic_uint_fast64_t allocator_calls;

    /* At exit; in CPython, before its modules are torn down. A forked child reads no memory. */
    bool has_ended;
    process_memory end;
    double end_pss_bytes;

    witness_ledger ledger;
} testimony;

/* For the plug-in, which finds it by name: examines the interpreter, if that is still to be done,
 * and returns the testimony to add to. Needs the GIL. */
__attribute__((visibility("default"))) testimony *objbench_witness_python(void);
/* This process's own; never NULL. */
__attribute__((visibility("default"))) witness_ledger *objbench_witness_ledger(void);
/* The survey's reading if one is due, and its last, which a signal may forestall. */
__attribute__((visibility("default"))) void objbench_survey_look(void);
__attribute__((visibility("default"))) void objbench_survey_finish(void);
