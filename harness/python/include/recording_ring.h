/* The memory that the recorded process shares with objbench record. The recorder only appends raw
 * records to it. Naming blocks, compressing and writing happen in objbench, which leaves the
 * program's heap and descriptors alone and loses nothing when the program is killed. */
#pragma once

#include "trace_format.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <sys/types.h>

#define RECORDER_PLUGIN "objbench-recorder.so"
/* Holds a path that opens the ring. */
#define RING_VARIABLE "OBJBENCH_RING"

enum {
    RING_SEGMENTS = 16,
    RING_SEGMENT_RECORDS = 16384,
    /* The recorder's table of types. Entry 0 stands for no type. */
    RING_TYPE_ENTRIES = 4096,
    /* Added to a domain. */
    RING_ZEROED = 4,
};

/* The program runs with its real freelists. */
typedef enum {
    RECORD_NOTHING,
    /* A call to the allocator. detail: the domain. */
    RECORD_MALLOC,
    /* A call to the allocator, because the list in `detail` was empty. */
    RECORD_MISS,
    /* A block came off the list in `detail`. */
    RECORD_POP,
    /* A block is offered to the list in `detail`. A RECORD_FREE follows if that is full. */
    RECORD_PUSH,
    /* A call to the allocator. detail: a bit for each of ring_plain_lists that was full. */
    RECORD_FREE,
    /* A call to the allocator. detail: the domain. The next record has the new address. */
    RECORD_REALLOC,
    /* detail: the generation. */
    RECORD_COLLECT,
    /* bytes: microseconds. */
    RECORD_CLOCK,
    /* From here on, `bytes` bytes follow the record, padded to whole records. First, a name for the
     * entry in `type`. */
    RECORD_TYPE,
    /* A trace_status. */
    RECORD_STATUS,
    /* The hash, then a value. detail: the trace_event_kind. address: the set's block, if any. */
    RECORD_HASH,
    /* Two values. detail: twice the operator, plus the outcome. */
    RECORD_COMPARE,
} record_kind;

/* The freelists of blocks that are not objects, and so never reach the object tracer. */
enum { RING_PLAIN_LISTS = 2 };
static const trace_list ring_plain_lists[RING_PLAIN_LISTS] = {TRACE_LIST_DICT_KEYS,
                                                              TRACE_LIST_STR_WRITER};

typedef struct ring_record {
    uint64_t address;
    uint64_t kind : 4;
    uint64_t detail : 8;
    uint64_t type : 12;
    uint64_t bytes : 40;
} ring_record;

static inline size_t ring_payload_records(size_t bytes) {
    return (bytes + sizeof(ring_record) - 1) / sizeof(ring_record);
}

typedef struct ring_segment {
    /* Whole records so far. objbench zeroes it when it hands the segment back. */
    _Alignas(64) _Atomic uint32_t count;
    _Alignas(64) ring_record records[RING_SEGMENT_RECORDS];
} ring_segment;

typedef struct recording_ring {
    /* Set by objbench before the program starts, as is header.has_values. */
    pid_t reader;
    bool omit_paths;
    /* Set by objbench when it wants no more. */
    atomic_bool closed;

    /* Taken by the first Python to load the recorder. */
    atomic_bool claimed;
    /* Set once `header` is complete. */
    atomic_bool started;
    trace_header header;
    /* A trace_ending. It stays TRACE_ENDED_ABRUPTLY unless the recorder stops by itself. */
    atomic_int ending;

    /* Segments handed to objbench so far. The recorder is writing the next. */
    _Atomic uint64_t published;
    /* Wakes objbench. */
    sem_t news;
    /* Counts the segments that the recorder may move on to. */
    sem_t vacant;
    ring_segment segments[RING_SEGMENTS];
} recording_ring;
