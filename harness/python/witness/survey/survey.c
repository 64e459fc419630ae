/* Preloaded beside the witness into the untimed run alone. It finds out whether a process starts
 * threads, and how much memory each library maps for itself, where no change of malloc reaches. */
#include "seconds.h"
#include "witness.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

enum {
    MOST_REGIONS = 4096,
    LEAST_REGION_BYTES = 1 << 16,
    PAGES_AT_ONCE = 1 << 14,
    /* It waits this many times as long as a reading took. */
    READING_PAUSE = 10,
};
/* A larger one only reserves addresses, and would take seconds to read. */
#define MOST_REGION_BYTES (UINT64_C(64) << 30)

typedef struct region {
    char *start, *end;
    /* An index into `owners`, and into the ledger's mappers. */
    int owner;
} region;

static region regions[MOST_REGIONS];
static size_t region_count;
static struct {
    const struct link_map *object;
    char name[WITNESS_NAME_BYTES];
} owners[WITNESS_MAPPERS];
/* A signal's handler that maps memory finds it taken, and goes unrecorded. */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static double next_reading_s;
/* What malloc and CPython have mapped through us. There can be too many regions to list. */
static atomic_llong reached_bytes;

/* An allocator maps memory before any constructor has run, and until ours has, these are NULL. */
static void *(*next_mmap)(void *, size_t, int, int, int, off_t);
static int (*next_munmap)(void *, size_t);
static const struct link_map *malloc_owner, *python_owner;

/* Unlike dladdr, it takes no lock, so it is safe inside an allocator. An older glibc lacks it, and
 * leaves all mapped memory unexplained. */
static const struct link_map *object_at(void *address) {
#if __GLIBC_PREREQ(2, 35)
    struct dl_find_object found;
    return _dl_find_object(address, &found) == 0 ? found.dlfo_link_map : NULL;
#else
    (void)address;
    return NULL;
#endif
}

static double resident_bytes(const region *which) {
    static unsigned char states[PAGES_AT_ONCE];
    size_t page = (size_t)getpagesize(), pages = 0;
    for (char *at = which->start; at < which->end; at += PAGES_AT_ONCE * page) {
        size_t count = ((size_t)(which->end - at) + page - 1) / page;
        count = count < PAGES_AT_ONCE ? count : PAGES_AT_ONCE;
        if (mincore(at, count * page, states) != 0)
            break;
        for (size_t i = 0; i < count; i++)
            pages += states[i] & 1;
    }
    return (double)(pages * page);
}

static bool arms_reach(const struct link_map *object) {
    return object != NULL && (object == malloc_owner || object == python_owner ||
                              strstr(object->l_name, "/objbench_arenas.so") != NULL);
}

/* Returns their resident bytes. */
static double read_regions(void) {
    double start_s = seconds_on(CLOCK_THREAD_CPUTIME_ID), sum = 0, bytes[WITNESS_MAPPERS] = {0};
    for (size_t i = 0; i < region_count; i++)
        if (!arms_reach(owners[regions[i].owner].object))
            bytes[regions[i].owner] += resident_bytes(&regions[i]);
    witness_mapper *mappers = objbench_witness_ledger()->mappers;
    for (int i = 0; i < WITNESS_MAPPERS; i++) {
        if (owners[i].object == NULL || arms_reach(owners[i].object))
            continue;
        sum += bytes[i];
        memcpy(mappers[i].name, owners[i].name, WITNESS_NAME_BYTES);
        mappers[i].most_bytes = bytes[i] > mappers[i].most_bytes ? bytes[i] : mappers[i].most_bytes;
    }
    /* By the wall clock, one reading that lost its core would hide the next peak. */
    double cost_s = seconds_on(CLOCK_THREAD_CPUTIME_ID) - start_s;
    next_reading_s = seconds_now() + READING_PAUSE * cost_s;
    return sum;
}

static void read_if_due(void) {
    if (next_mmap != NULL && seconds_now() >= next_reading_s)
        (void)read_regions();
}

static void add_region(region made) {
    if (region_count < MOST_REGIONS && made.end - made.start >= LEAST_REGION_BYTES)
        regions[region_count++] = made;
}

/* The owner of a region that these bytes overlap, or -1. With `forgets`, they are cut out. */
static int find_overlap(char *start, size_t bytes, bool forgets) {
    int owner = -1;
    for (size_t i = region_count; i-- > 0;) {
        region old = regions[i];
        if (old.end <= start || old.start >= start + bytes)
            continue;
        owner = old.owner;
        if (!forgets)
            break;
        regions[i] = regions[--region_count];
        add_region((region){old.start, start, owner});
        add_region((region){start + bytes, old.end, owner});
    }
    return owner;
}

/* Memory is at a peak just before some is given back. Returns as find_overlap does. */
static int before_release(void *start, size_t bytes, bool forgets) {
    int before = errno, owner = -1;
    if (pthread_mutex_lock(&lock) != 0)
        return -1;
    if (find_overlap(start, bytes, false) >= 0) {
        read_if_due();
        owner = find_overlap(start, bytes, forgets);
    }
    pthread_mutex_unlock(&lock);
    errno = before;
    return owner;
}

static int owner_of(void *caller) {
    const struct link_map *object = object_at(caller);
    if (object == NULL || arms_reach(object))
        return -1;
    for (int i = 0; i < WITNESS_MAPPERS; i++) {
        if (owners[i].object == NULL) {
            owners[i].object = object;
            snprintf(owners[i].name, WITNESS_NAME_BYTES, "%s",
                     *object->l_name != '\0' ? basename(object->l_name)
                                             : program_invocation_short_name);
        }
        if (owners[i].object == object)
            return i;
    }
    return -1;
}

/* A negative `owner` is found from `caller`. */
static void *after_mapping(char *start, size_t bytes, int owner, void *caller) {
    int before = errno;
    if (start == MAP_FAILED || bytes < LEAST_REGION_BYTES || bytes > MOST_REGION_BYTES ||
        pthread_mutex_lock(&lock) != 0)
        return start;
    if (owner >= 0 || (owner = owner_of(caller)) >= 0) {
        add_region((region){start, start + bytes, owner});
        read_if_due();
    }
    pthread_mutex_unlock(&lock);
    errno = before;
    return start;
}

EXPORTED void *mmap(void *address, size_t bytes, int protection, int flags, int file,
                    off_t offset) {
    if (flags & MAP_FIXED)
        (void)before_release(address, bytes, true);
    void *start = next_mmap != NULL /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
                      ? next_mmap(address, bytes, protection, flags, file, offset)
                      : (void *)syscall(SYS_mmap, address, bytes, protection, flags, file, offset);
    if (start != MAP_FAILED && arms_reach(object_at(__builtin_return_address(0))))
        reached_bytes += (long long)bytes;
    return flags & MAP_ANONYMOUS ? after_mapping(start, bytes, -1, __builtin_return_address(0))
                                 : start;
}

EXPORTED __attribute__((alias("mmap"))) void *mmap64(void *address, size_t bytes, int protection,
                                                     int flags, int file, off64_t offset);

EXPORTED int munmap(void *address, size_t bytes) {
    (void)before_release(address, bytes, true);
    if (arms_reach(object_at(__builtin_return_address(0))))
        reached_bytes -= (long long)bytes;
    return next_munmap != NULL ? next_munmap(address, bytes)
                               : (int)syscall(SYS_munmap, address, bytes);
}

EXPORTED void *mremap(void *address, size_t old_bytes, size_t bytes, int flags, ...) {
    va_list more;
    va_start(more, flags);
    void *wanted = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(more, void *) : NULL;
    va_end(more);
    int owner = before_release(address, old_bytes, true);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    void *start = (void *)syscall(SYS_mremap, address, old_bytes, bytes, flags, wanted);
    return owner >= 0 ? after_mapping(start, bytes, owner, NULL) : start;
}

EXPORTED int madvise(void *address, size_t bytes, int advice) {
    if (advice == MADV_DONTNEED || advice == MADV_FREE)
        (void)before_release(address, bytes, false);
    return (int)syscall(SYS_madvise, address, bytes, advice);
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*body)(void *), void *argument) {
    int (*next)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) =
        dlsym(RTLD_NEXT, "pthread_create");
    objbench_witness_ledger()->has_threads = true;
    return next(thread, attributes, body, argument);
}

void objbench_survey_look(void) {
    if (pthread_mutex_lock(&lock) != 0)
        return;
    read_if_due();
    pthread_mutex_unlock(&lock);
}

void objbench_survey_finish(void) {
    if (pthread_mutex_lock(&lock) != 0)
        return;
    double listed = read_regions();
    pthread_mutex_unlock(&lock);
    struct mallinfo2 heap = mallinfo2();
    objbench_witness_ledger()->explained_bytes =
        listed + (double)reached_bytes + (double)(heap.arena + heap.hblkhd);
}

static void after_fork(void) {
    lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
}

__attribute__((constructor)) static void begin(void) {
    malloc_owner = object_at(dlsym(RTLD_DEFAULT, "malloc"));
    python_owner = object_at(dlsym(RTLD_DEFAULT, "Py_GetVersion"));
    next_munmap = dlsym(RTLD_NEXT, "munmap");
    next_mmap = dlsym(RTLD_NEXT, "mmap");
    dlerror();
    pthread_atfork(NULL, NULL, after_fork);
}
