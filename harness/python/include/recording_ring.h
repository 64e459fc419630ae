/* The memory that recorded processes share with objbench record: a hub, then a ring for each
 * process. The recorder only appends raw records to its ring. Naming blocks, compressing and
 * writing happen in objbench, which leaves the program's heap and descriptors alone and loses
 * nothing when the program is killed. */
#pragma once

#include "trace_format.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/types.h>

#define RECORDER_PLUGIN "objbench-recorder.so"
/* Holds a path that opens the shared memory. */
#define RING_VARIABLE "OBJBENCH_RING"

enum {
    /* Processes that can be followed at once. */
    HUB_MAX_RINGS = 256,
    /* A multiple of every page size. */
    HUB_ALIGNMENT = 1 << 16,
    HUB_NAME_BYTES = 160,
    RING_COMMAND_BYTES = 1024,
    RING_SEGMENTS = 16,
    RING_SEGMENT_RECORDS = 16384,
    /* The recorder's tables of types and of lines. Entry 0 stands for none. */
    RING_TYPE_ENTRIES = 4096,
    /* Lines in libraries have the upper half, so that one never evicts its caller. */
    RING_LINE_ENTRIES = 65536,
    /* Added to a domain. */
    RING_ZEROED = 4,
};

/* The program runs with its real freelists. */
typedef enum {
    RECORD_NOTHING,
    /* A call to the allocator. detail: the domain. */
    RECORD_MALLOC,
    /* A native block. detail: its alignment, as a power of two. */
    RECORD_ALIGNED,
    /* A call to the allocator, because the list in `detail` was empty. */
    RECORD_MISS,
    /* A block came off the list in `detail`. */
    RECORD_POP,
    /* A block came off a freelist that traces do not model. */
    RECORD_REUSE,
    /* A block is offered to the list in `detail`. A RECORD_FREE follows if that is full. */
    RECORD_PUSH,
    /* A call to the allocator. detail: a bit for each of ring_plain_lists that was full. */
    RECORD_FREE,
    RECORD_NATIVE_FREE,
    /* A call to the allocator. detail: the domain. The next record has the new address. */
    RECORD_REALLOC,
    /* A large block is resident up to `bytes`, from the next record's `bytes`. */
    RECORD_TOUCH,
    /* detail: the generation. */
    RECORD_COLLECT,
    /* bytes: the collector's threshold. */
    RECORD_COLLECTING,
    /* The collector has broken a cycle at this block's object. */
    RECORD_CYCLE,
    /* The program has ended, and only the collection at exit follows. bytes: as above. */
    RECORD_LEAVING,
    /* detail: whether this thread now loads a module. */
    RECORD_IMPORTING,
    /* bytes: microseconds. */
    RECORD_CLOCK,
    /* `line` is the caller of the library lines that follow. */
    RECORD_CALLER,
    /* A key of `type` was hashed; or was compared with an unequal one in the lookup that followed.
     */
    RECORD_LOOKUP,
    RECORD_COLLISION,
    /* bytes: the thread of the records that follow. */
    RECORD_THREAD,
    RECORD_THREAD_END,
    /* bytes: the ring of the child that is about to be forked. */
    RECORD_FORK,
    /* From here on, `bytes` bytes follow the record, padded to whole records. First, a name for the
     * entry in `type`. */
    RECORD_TYPE,
    /* For the entry in `line`: its file and function, each with a NUL. address: its number. */
    RECORD_LINE,
    /* A library's name. address: the resident bytes that it has mapped. */
    RECORD_MAPPER,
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
    uint64_t address : 48;
    uint64_t line : 16;
    uint64_t kind : 5;
    uint64_t detail : 7;
    uint64_t type : 12;
    uint64_t bytes : 40;
} ring_record;

static inline size_t ring_payload_records(size_t bytes) {
    return (bytes + sizeof(ring_record) - 1) / sizeof(ring_record);
}

static inline bool ring_line_is_in_library(unsigned entry) {
    return entry >= RING_LINE_ENTRIES / 2;
}

typedef struct ring_segment {
    /* Whole records so far. objbench zeroes it when it hands the segment back. */
    _Alignas(64) _Atomic uint32_t count;
    _Alignas(64) ring_record records[RING_SEGMENT_RECORDS];
} ring_segment;

/* All zero until a process takes it. */
typedef struct recording_ring {
    /* Robust, and never unlocked by the process, so that it shows its death or exec. */
    _Alignas(HUB_ALIGNMENT) pthread_mutex_t alive;
    pid_t pid;
    /* Its trace starts at its parent's RECORD_FORK, and `header` is unused. */
    bool forked;
    /* Its arguments, each with a NUL, as far as they fit. */
    char command[RING_COMMAND_BYTES];
    trace_header header;
    /* Whether the script, module or command began to run, and not just the interpreter. */
    atomic_bool program_began;
    /* It called exit with another status than 0, which a wrapper may not pass on. */
    atomic_bool failed;
    /* A trace_ending. It stays TRACE_ENDED_BY_SIGNAL unless the recorder sees the end. */
    atomic_int ending;
    /* Set by objbench when it wants no more. */
    atomic_bool closed;

    /* Segments handed to objbench so far. The recorder is writing the next. */
    _Atomic uint64_t published;
    /* Counts the segments that the recorder may move on to. */
    sem_t vacant;
    ring_segment segments[RING_SEGMENTS];
    /* The instruction behind each line entry. It is here to stay out of the program's own RSS. */
    const void *instructions[RING_LINE_ENTRIES];
} recording_ring;

typedef enum { RING_VACANT, RING_TAKEN, RING_STARTED } ring_state;

typedef struct recording_hub {
    /* Set by objbench before the program starts. Without `follow` there is one ring. */
    _Alignas(HUB_ALIGNMENT) pid_t reader;
    bool has_values, omit_paths, follow;
    /* Wakes objbench. */
    sem_t news;
    _Atomic uint8_t states[HUB_MAX_RINGS];

    /* Forks and Pythons that got no ring. */
    atomic_int missed_forks, missed_pythons;
    /* That recorded processes started, and the name of the first. */
    atomic_int programs;
    char first_program[HUB_NAME_BYTES];
    atomic_bool started_fork_server;
} recording_hub;

static inline size_t hub_ring_offset(unsigned ring) {
    return sizeof(recording_hub) + ring * sizeof(recording_ring);
}
