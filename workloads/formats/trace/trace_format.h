/* What a trace says: its header, its events and the freelists that they name. docs/trace-format.md
 * gives the bytes. A block is known by a slot, a small number that is reused once it is freed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    /* What is written. Every earlier version is read. */
    TRACE_VERSION = 3,
    TRACE_MAX_TYPES = 65536,
    /* For the name of a type, and of a file or function. */
    TRACE_MAX_NAME_BYTES = 63,
    TRACE_MAX_TEXT_BYTES = 1023,
    TRACE_MAX_TEXTS = 1 << 22,
    TRACE_MAX_SITES = 1 << 22,
    /* Alive at once. */
    TRACE_MAX_THREADS = 4096,
    TRACE_MAX_ALIGNMENT_BITS = 30,
    /* With `has_touches`, a block of this size or more is as resident as TOUCH events say. */
    TRACE_LARGE_BLOCK_BYTES = 1 << 18,
    /* For all the values of one event. */
    TRACE_MAX_VALUE_BYTES = 4096,
    TRACE_MAX_VALUE_DEPTH = 32,
    TRACE_GENERATIONS = 3,
    /* CPython 3.14's tuple with no items, the collector's header included. */
    TRACE_TUPLE_BASE_BYTES = 48,
};
#define TRACE_MAX_BLOCK_BYTES ((UINT64_C(1) << 40) - 1)
#define TRACE_NO_SLOT UINT32_MAX

typedef struct trace_header {
    /* Set by the reader. The writer always writes TRACE_VERSION. */
    uint32_t version;
    bool has_values;
    /* File names are stand-ins, such as "<file 3>". */
    bool hides_paths;
    /* Without it there is no TAKE or GIVE: the blocks are those that passed the real freelists. */
    bool has_freelists;
    /* Whether objects' blocks have their types, and whether lookups were counted. */
    bool has_types, has_lookups;
    bool has_touches;
    /* Set by the reader. Whether it says what imports made and what collections freed. */
    bool has_phases;
    /* The program is known to have run on something else than pymalloc over glibc's malloc. */
    bool on_other_allocator;
    /* In a forked process's trace, so many chunks are its parent's, up to the fork. */
    uint32_t inherited_chunks;
    /* As sys.hexversion. */
    uint32_t python_version;
    /* The SipHash key of the program's str and bytes hashes. Zero without values. */
    uint64_t hash_key[2];
} trace_header;

/* CPython's three, and what C code took straight from malloc or one of its relatives. */
typedef enum { TRACE_RAW, TRACE_MEM, TRACE_OBJECT, TRACE_NATIVE, TRACE_DOMAINS } trace_domain;

/* Tuples of length n use list n - 1. CPython 3.14 lacks the int2 and set lists, but a trace marks
 * where it would use them. */
typedef enum {
    TRACE_LIST_TUPLE_1,
    TRACE_LIST_TUPLE_20 = TRACE_LIST_TUPLE_1 + 19,
    TRACE_LIST_INT,
    TRACE_LIST_INT2,
    TRACE_LIST_FLOAT,
    TRACE_LIST_SET,
    TRACE_LIST_FROZENSET,
    TRACE_LIST_LIST,
    TRACE_LIST_LIST_ITER,
    TRACE_LIST_TUPLE_ITER,
    TRACE_LIST_DICT,
    TRACE_LIST_DICT_KEYS,
    TRACE_LIST_SLICE,
    TRACE_LIST_RANGE,
    TRACE_LIST_RANGE_ITER,
    TRACE_LIST_CONTEXT,
    TRACE_LIST_ASYNC_GEN_VALUE,
    TRACE_LIST_ASYNC_GEN_SEND,
    TRACE_LIST_FUTURE_ITER,
    TRACE_LIST_STR_WRITER,
    TRACE_LIST_BUILTIN_FUNCTION,
    TRACE_LIST_BUILTIN_METHOD,
    TRACE_LIST_METHOD,
    TRACE_LISTS,
    /* objcore has the lists before this one. The replay models the others. */
    TRACE_FIRST_MODELLED_LIST = TRACE_LIST_LIST,
} trace_list;

typedef struct trace_list_info {
    /* The arm's setting for its capacity is "freelist." and this name. */
    const char *name;
    /* The Python type of its blocks, or NULL if they are not objects. */
    const char *type_name;
    uint32_t block_bytes;
    /* CPython 3.14's. */
    uint32_t capacity;
} trace_list_info;

extern const trace_list_info trace_lists[TRACE_LISTS];

/* A list may hold larger blocks than it asks for, as when big arithmetic leaves a small int. */
static inline bool trace_list_accepts(trace_list list, uint64_t bytes) {
    return bytes >= trace_lists[list].block_bytes;
}

/* Types that every trace knows. A trace names its others as it meets them. */
enum { TRACE_TYPE_NONE, TRACE_TYPE_TUPLE, TRACE_FIRST_NAMED_TYPE };

/* Sites and texts count up from 1. Site 0 is no Python line: start-up, or a thread of C's own. */
enum { TRACE_NO_SITE = 0 };

/* A line of Python, as reached from one line of the program's own. */
typedef struct trace_site {
    /* Texts. */
    uint32_t file, function;
    uint32_t line;
    /* In the standard library, an installed package, or generated code. */
    bool in_library;
    /* For a line in a library: the nearest calling line that is in none, or TRACE_NO_SITE. */
    uint32_t caller;
} trace_site;

typedef enum {
    /* A block straight from the allocator. */
    TRACE_ALLOC,
    /* A block from `list` if it has one, or else from the allocator. */
    TRACE_TAKE,
    TRACE_RESIZE,
    /* A block straight back to the allocator. */
    TRACE_FREE,
    /* A block to `list` if it has room, or else to the allocator. */
    TRACE_GIVE,
    TRACE_HASH,
    TRACE_SET_ADD,
    TRACE_SET_LOOKUP,
    TRACE_COMPARE,
    /* The collector finished. The oldest generation empties every freelist. */
    TRACE_COLLECT,
    /* The kinds from here on describe the program, and are no work of its own. */
    TRACE_TYPE_NAME,
    TRACE_CLOCK,
    TRACE_STATUS,
    /* The resident part of a large block has grown from `old_bytes` to `bytes`. */
    TRACE_TOUCH,
    /* Without `has_freelists`: a live block holds a new object, of `type` and made at `site`. */
    TRACE_REUSE,
    /* The name of a file or a function. */
    TRACE_TEXT,
    TRACE_SITE,
    /* Set and dict lookups at `site` with keys of `type`, since the last such event for the two. */
    TRACE_LOOKUPS,
    /* `thread` has ended, and its number may be used again. Never thread 0. */
    TRACE_THREAD_END,
    /* What came before is the history of the heap that this process inherited. */
    TRACE_FORKED,
    /* The collector runs on this thread, until the next COLLECT or the end. */
    TRACE_COLLECTING,
    /* This thread begins or ceases to load a module. Start-up counts as that. */
    TRACE_IMPORTING,
    /* The collection at exit freed this block. It stays live, as it was when the program ended. */
    TRACE_GARBAGE,
    /* The collector has broken a cycle at this block's object, which is freed next. */
    TRACE_CYCLE,
    /* The shared library that has the most of the next status's `mmap_bytes`: `bytes` of them. */
    TRACE_MAPPER,
    /* The first event of each trace of one recording that followed its processes. */
    TRACE_RECORDING,
    TRACE_END,
} trace_event_kind;

typedef enum {
    TRACE_ENDED_NORMALLY,
    /* os._exit or an exit from C; in version 1, exec too. */
    TRACE_ENDED_ABRUPTLY,
    TRACE_ENDED_BY_SIGNAL,
    TRACE_ENDED_AT_SIZE_LIMIT,
    TRACE_ENDED_WITHOUT_TRACER,
    TRACE_ENDED_BY_EXEC,
    /* A followed process that outlived the command. */
    TRACE_ENDED_WITH_COMMAND,
    /* Never stored: the file stops before its end event. */
    TRACE_ENDED_WITH_FILE,
} trace_ending;

/* The real process at one moment, without the recorder's memory. */
typedef struct trace_status {
    uint64_t anonymous_bytes;
    uint64_t file_bytes;
    uint64_t peak_rss_bytes;
    /* To CPython's three domains, since the recording began. */
    uint64_t allocator_calls;
    /* User plus kernel, since the process began. The recorder's hooks are part of it. */
    uint64_t cpu_us;
    /* The part of `anonymous_bytes` that the program mapped for itself, past every allocator. */
    uint64_t mmap_bytes;
} trace_status;

/* Each kind uses only the fields that name it. */
typedef struct trace_event {
    trace_event_kind kind;
    /* Every kind. The first thread is 0. */
    uint32_t thread;
    /* ALLOC, TAKE, RESIZE, REUSE, LOOKUPS: where it happened. SITE: the one that it defines. */
    uint32_t site;
    /* ALLOC to GIVE, TOUCH, REUSE, GARBAGE, CYCLE: the block. SET_ADD, SET_LOOKUP: the set, or
     * TRACE_NO_SLOT. */
    uint32_t slot;
    /* ALLOC to GIVE: the block's size, after the event for RESIZE. TOUCH: at most that. */
    uint64_t bytes;
    /* RESIZE, TOUCH. */
    uint64_t old_bytes;
    /* ALLOC, REUSE, LOOKUPS, TYPE_NAME. */
    uint32_t type;
    /* ALLOC, RESIZE. FREE: TRACE_NATIVE if the block is, or else TRACE_RAW. */
    trace_domain domain;
    /* ALLOC. */
    bool zeroed;
    /* ALLOC: 0, or for an aligned call, which is native, the alignment as a power of two. */
    uint8_t alignment_bits;
    /* TAKE, GIVE. */
    trace_list list;
    /* HASH, SET_ADD, SET_LOOKUP: one value. COMPARE: two. TYPE_NAME, TEXT, MAPPER: any bytes,
     * usually UTF-8, not terminated. */
    const uint8_t *data;
    size_t data_bytes;
    /* HASH, SET_ADD, SET_LOOKUP: CPython's hash; 0 for an opaque value. */
    int64_t hash;
    /* COMPARE: CPython's operator, Py_LT (0) to Py_GE (5), and its answer. */
    unsigned comparison;
    bool outcome;
    /* COLLECT. */
    unsigned generation;
    /* COLLECTING: the young generation's, or 0 if the collector is switched off. */
    uint32_t threshold;
    /* IMPORTING. */
    bool importing;
    /* RECORDING: a random number that is not 0. */
    uint64_t recording;
    /* CLOCK: since the previous one. */
    uint64_t elapsed_us;
    /* TEXT: the one that it defines. */
    uint32_t text;
    /* SITE. Its texts and its caller are defined already. */
    trace_site place;
    /* LOOKUPS: how many, and their comparisons with keys that had the same hash but were unequal.
     */
    uint64_t lookups, unequal_comparisons;
    trace_status status;
    trace_ending ending;
} trace_event;

typedef struct trace_error {
    char text[256];
} trace_error;

/* Sets the text and gives false. */
bool trace_fail(trace_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Why a trace does not cover its whole program; NULL if it does. */
const char *trace_ending_warning(trace_ending ending);

/* Reads all of a file. False if it cannot be replayed, with the cause in `error`. Otherwise
 * `*warning` is trace_ending_warning's. Neither text names the file. */
bool trace_check(const char *path, const char **warning, trace_error *error);
