/* mincore says which pages are resident. Memory that the allocator reuses is resident before the
 * program writes to it, so a block's figure errs on the high side. */
#include "residency.h"

#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    /* Blocks that are not yet wholly resident. Any more count as resident at once. */
    MAX_UNFILLED = 128,
    /* A block that stays as it is sits out ever more sweeps, up to this many. */
    MAX_REST_SWEEPS = 32,
    /* Less growth than this is not worth a system call, as when a str gains a character. */
    SMALL_STEP_BYTES = 1 << 15,
    MAX_MAPPINGS = 4096,
    /* Libraries that map memory. The first has no name, and stands for any more. */
    MAX_MAPPERS = 32,
    NO_MAPPER = -1,
    /* Mappings are measured for at most one part in so many of the time. */
    MAPPING_TIME_PARTS = 30,
};
/* Of a larger reservation, only so much is measured. */
#define MAX_MAPPING_BYTES ((size_t)16 << 30)

typedef struct large_block {
    size_t bytes;
    /* What the trace says is resident, and how far from its start no page is missing. */
    size_t reported, solid;
    /* Its place in `unfilled`, plus 1. */
    uint16_t place;
    uint8_t rest, last_rest;
} large_block;

typedef struct address_range {
    uintptr_t start, end;
    /* For a mapping: an index into the mappers. */
    int mapper;
} address_range;

const void *residency_blocks[RESIDENCY_ENTRIES];
static large_block blocks[RESIDENCY_ENTRIES];
static uint16_t unfilled[MAX_UNFILLED];
static size_t unfilled_count;

static pthread_mutex_t mappings_mutex = PTHREAD_MUTEX_INITIALIZER;
static address_range mappings[MAX_MAPPINGS];
static size_t mapping_count;
static char mappers[MAX_MAPPERS][TRACE_MAX_NAME_BYTES + 1];
static int mapper_count = 1;

/* Of the whole pages around the range. `*solid_end` gets the end of the first run of resident ones.
 */
static size_t resident_bytes(address_range range, uintptr_t *solid_end) {
    static unsigned char pages[8192];
    int saved_errno = errno;
    size_t page = (size_t)getpagesize(), total = 0;
    *solid_end = range.start / page * page;
    for (uintptr_t at = *solid_end; at < range.end; at += sizeof pages * page) {
        size_t count = (range.end - at + page - 1) / page;
        count = count < sizeof pages ? count : sizeof pages;
        if (mincore((void *)at, count * page, pages) != 0)
            break;
        for (size_t i = 0; i < count; i++)
            total += (pages[i] & 1) * page;
        for (size_t i = 0; *solid_end == at + i * page && i < count && (pages[i] & 1); i++)
            *solid_end += page;
    }
    errno = saved_errno;
    return total;
}

static void report(const void *block, size_t from, size_t to) {
    if (from >= to)
        return;
    emit(RECORD_TOUCH, block, 0, to);
    emit(RECORD_NOTHING, NULL, 0, from);
}

static void leave_unfilled(large_block *block) {
    if (block->place == 0)
        return;
    uint16_t last = unfilled[--unfilled_count];
    unfilled[block->place - 1] = last;
    blocks[last].place = block->place;
    block->place = 0;
}

static void measure_block(size_t entry) {
    large_block *block = &blocks[entry];
    uintptr_t start = (uintptr_t)residency_blocks[entry], solid_end;
    size_t now =
        block->solid +
        resident_bytes((address_range){start + block->solid, start + block->bytes, 0}, &solid_end);
    now = now < block->bytes ? now : block->bytes;
    if (solid_end > start + block->solid)
        block->solid = solid_end - start;
    if (now > block->reported) {
        report(residency_blocks[entry], block->reported, now);
        block->reported = now;
        block->last_rest = 0;
    } else if (block->last_rest < MAX_REST_SWEEPS) {
        block->last_rest += 1 + block->last_rest / 4;
    }
    block->rest = block->last_rest;
    if (block->reported == block->bytes)
        leave_unfilled(block);
}

static void sweep(bool all) {
    for (size_t i = unfilled_count; i-- > 0;)
        if (all || blocks[unfilled[i]].rest-- == 0)
            measure_block(unfilled[i]);
}

void residency_after_resize(const void *block, size_t bytes, size_t resident) {
    size_t entry = residency_entry(block);
    resident = resident < bytes ? resident : bytes;
    /* The entry may be that of a block whose end we missed. */
    if (residency_blocks[entry] == block)
        leave_unfilled(&blocks[entry]);
    if (blocks[entry].place != 0 || unfilled_count == MAX_UNFILLED) {
        report(block, resident, bytes);
        return;
    }
    residency_blocks[entry] = block;
    blocks[entry] = (large_block){.bytes = bytes, .reported = resident, .solid = resident};
    if (resident < bytes) {
        unfilled[unfilled_count++] = (uint16_t)entry;
        blocks[entry].place = (uint16_t)unfilled_count;
    }
}

void residency_watch(const void *block, size_t bytes) {
    residency_after_resize(block, bytes, 0);
    emitter_tick_soon();
}

static void drop(size_t entry) {
    leave_unfilled(&blocks[entry]);
    residency_blocks[entry] = NULL;
}

void residency_forget(const void *block) {
    size_t entry = residency_entry(block);
    blocks[entry].rest = 0;
    sweep(false);
    drop(entry);
    emitter_tick_soon();
}

size_t residency_before_resize(const void *block, size_t bytes) {
    const large_block *old = &blocks[residency_entry(block)];
    if (bytes >= old->bytes && bytes - old->reported < SMALL_STEP_BYTES)
        drop(residency_entry(block));
    else
        residency_forget(block);
    return old->reported;
}

void residency_lock_mappings(void) {
    pthread_mutex_lock(&mappings_mutex);
}

void residency_unlock_mappings(void) {
    pthread_mutex_unlock(&mappings_mutex);
}

static address_range whole_pages(const void *start, size_t bytes, int mapper) {
    size_t page = (size_t)getpagesize();
    return (address_range){(uintptr_t)start, (uintptr_t)start + (bytes + page - 1) / page * page,
                           mapper};
}

static void add_mapping(address_range range) {
    if (range.start >= range.end)
        return;
    if (mapping_count > 0 && mappings[mapping_count - 1].start == range.end &&
        mappings[mapping_count - 1].mapper == range.mapper &&
        mappings[mapping_count - 1].end - range.start < MAX_MAPPING_BYTES)
        mappings[mapping_count - 1].start = range.start;
    else if (mapping_count < MAX_MAPPINGS)
        mappings[mapping_count++] = range;
}

/* Gives the mapper, if any of it was an anonymous mapping. */
static int cut_mappings(address_range cut) {
    int found = NO_MAPPER;
    for (size_t i = mapping_count; cut.start < cut.end && i-- > 0;) {
        address_range old = mappings[i];
        if (old.end <= cut.start || old.start >= cut.end)
            continue;
        found = old.mapper;
        mappings[i] = mappings[--mapping_count];
        add_mapping((address_range){old.start, cut.start, old.mapper});
        add_mapping((address_range){cut.end, old.end, old.mapper});
    }
    return found;
}

typedef struct library_search {
    uintptr_t code;
    const char *path;
} library_search;

static int search_library(struct dl_phdr_info *library, size_t size, void *argument) {
    (void)size;
    library_search *search = argument;
    for (const ElfW(Phdr) *part = library->dlpi_phdr;
         part < library->dlpi_phdr + library->dlpi_phnum; part++) {
        if (part->p_type == PT_LOAD &&
            search->code - library->dlpi_addr - part->p_vaddr < part->p_memsz) {
            search->path = library->dlpi_name;
            return 1;
        }
    }
    return 0;
}

/* Not dladdr, which waits for any library's constructors. Empty for the executable's own code. */
static const char *library_of(const void *code) {
    library_search search = {(uintptr_t)code, ""};
    dl_iterate_phdr(search_library, &search);
    const char *slash = strrchr(search.path, '/');
    return slash != NULL ? slash + 1 : search.path;
}

static int find_mapper(const char *name) {
    for (int i = 0; i < mapper_count; i++)
        if (strncmp(mappers[i], name, TRACE_MAX_NAME_BYTES) == 0)
            return i;
    if (mapper_count == MAX_MAPPERS)
        return 0;
    memcpy(mappers[mapper_count], name, strnlen(name, TRACE_MAX_NAME_BYTES));
    return mapper_count++;
}

void residency_remap(void *old_start, size_t old_bytes, void *start, size_t bytes,
                     const void *caller) {
    const char *library = caller != NULL && bytes > 0 ? library_of(caller) : NULL;
    residency_lock_mappings();
    int mapper = cut_mappings(whole_pages(old_start, old_bytes, 0));
    if (library != NULL)
        mapper = find_mapper(library);
    if (mapper != NO_MAPPER)
        add_mapping(whole_pages(start, bytes, mapper));
    residency_unlock_mappings();
}

static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void report_mapper(const size_t *resident) {
    static size_t reported;
    int most = 0;
    for (int i = 1; i < mapper_count; i++)
        most = resident[i] > resident[most] ? i : most;
    if (resident[most] == reported || emitter.hub->omit_paths)
        return;
    reported = resident[most];
    size_t length = strlen(mappers[most]);
    memcpy(emit_payload(RECORD_MAPPER, (void *)reported, 0, length), mappers[most], length);
}

static size_t measure_mappings(void) {
    size_t total = 0, by_mapper[MAX_MAPPERS] = {0};
    residency_lock_mappings();
    for (size_t i = 0; i < mapping_count; i++) {
        address_range range = mappings[i];
        uintptr_t solid_end;
        if (range.end - range.start > MAX_MAPPING_BYTES)
            range.end = range.start + MAX_MAPPING_BYTES;
        size_t bytes = resident_bytes(range, &solid_end);
        total += bytes;
        by_mapper[range.mapper] += bytes;
    }
    report_mapper(by_mapper);
    residency_unlock_mappings();
    return total;
}

void residency_measure(trace_status *status, bool last) {
    static uint64_t mmap_bytes, due_ns;
    sweep(last);
    uint64_t began_ns = now_ns();
    if (last || began_ns >= due_ns) {
        mmap_bytes = measure_mappings();
        due_ns = began_ns + MAPPING_TIME_PARTS * (now_ns() - began_ns);
    }
    status->mmap_bytes = mmap_bytes;
}
