/* The preloaded library that interpose.h describes. */
#include "../interpose.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED const interpose_observer *objbench_interpose_observer;
#define OBSERVER objbench_interpose_observer

// clang-format off
#define EACH_CALL(DO) \
    DO(malloc) DO(calloc) DO(realloc) DO(free) DO(posix_memalign) DO(aligned_alloc) DO(memalign) \
    DO(valloc) DO(pvalloc) DO(mmap) DO(munmap) DO(mremap) DO(execve) DO(execvpe) DO(fexecve) \
    DO(posix_spawn) DO(posix_spawnp) DO(system) DO(popen) DO(_exit)
// clang-format on

static struct {
#define DECLARE(name) __typeof__(name) *(name);
    EACH_CALL(DECLARE)
#undef DECLARE
} real;

static uintptr_t loader_start, loader_bytes;

static void find_loader(void) {
    const ElfW(Ehdr) *file = (const void *)(loader_start = getauxval(AT_BASE));
    for (int i = 0; file != NULL && i < file->e_phnum; i++) {
        const ElfW(Phdr) *segment = (const ElfW(Phdr) *)(loader_start + file->e_phoff) + i;
        if (segment->p_type == PT_LOAD)
            loader_bytes = segment->p_vaddr + segment->p_memsz;
    }
}

/* Other libraries' constructors may call before ours. Before glibc 2.34, dlsym itself calls calloc,
 * and copes with NULL. */
__attribute__((constructor)) static void find_real_calls(void) {
    static bool begun;
    if (begun)
        return;
    begun = true;
#define FIND(name) real.name = dlsym(RTLD_NEXT, #name);
    EACH_CALL(FIND)
#undef FIND
    find_loader();
}

#define REAL(name) (real.name != NULL ? real.name : (find_real_calls(), real.name))

/* The dynamic loader allocates while a thread's table of thread-local storage is half rebuilt, and
 * the observer would use that table to find the thread's line. Inlined, to see its caller's caller.
 */
__attribute__((always_inline)) static inline bool observed(void) {
    return OBSERVER != NULL &&
           (uintptr_t)__builtin_return_address(0) - loader_start >= loader_bytes &&
           OBSERVER->enter();
}

static inline void *announce(bool seen, void *block, size_t bytes, size_t alignment) {
    if (seen)
        OBSERVER->allocated(block, bytes, alignment, false);
    return block;
}

EXPORTED void *malloc(size_t bytes) {
    bool seen = observed();
    return announce(seen, REAL(malloc)(bytes), bytes, 0);
}

EXPORTED void *calloc(size_t count, size_t item_bytes) {
    if (REAL(calloc) == NULL)
        return NULL;
    bool seen = observed();
    void *block = real.calloc(count, item_bytes);
    if (seen)
        OBSERVER->allocated(block, count * item_bytes, 0, true);
    return block;
}

EXPORTED void *realloc(void *block, size_t bytes) {
    return observed() ? OBSERVER->resize(real.realloc, block, bytes) : REAL(realloc)(block, bytes);
}

EXPORTED void free(void *block) {
    if (block == NULL)
        return;
    if (observed())
        OBSERVER->release(real.free, block);
    else
        REAL(free)(block);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t bytes) {
    bool seen = observed();
    int failure = REAL(posix_memalign)(block, alignment, bytes);
    announce(seen, failure == 0 ? *block : NULL, bytes, alignment);
    return failure;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t bytes) {
    bool seen = observed();
    return announce(seen, REAL(aligned_alloc)(alignment, bytes), bytes, alignment);
}

EXPORTED void *memalign(size_t alignment, size_t bytes) {
    bool seen = observed();
    return announce(seen, REAL(memalign)(alignment, bytes), bytes, alignment);
}

EXPORTED void *valloc(size_t bytes) {
    bool seen = observed();
    return announce(seen, REAL(valloc)(bytes), bytes, (size_t)getpagesize());
}

EXPORTED void *pvalloc(size_t bytes) {
    size_t page = (size_t)getpagesize();
    bool seen = observed();
    return announce(seen, REAL(pvalloc)(bytes), (bytes + page - 1) / page * page, page);
}

static void *map_for(const void *caller, void *hint, size_t bytes, int protection, int flags,
                     int fd, off_t offset) {
    bool seen = observed();
    void *start = REAL(mmap)(hint, bytes, protection, flags, fd, offset);
    size_t mapped = start == MAP_FAILED ? 0 : bytes;
    if (seen)
        OBSERVER->remapped(start, mapped, start, flags & MAP_ANONYMOUS ? mapped : 0, caller);
    return start;
}

EXPORTED void *mmap(void *hint, size_t bytes, int protection, int flags, int fd, off_t offset) {
    return map_for(__builtin_return_address(0), hint, bytes, protection, flags, fd, offset);
}

EXPORTED void *mmap64(void *hint, size_t bytes, int protection, int flags, int fd, off64_t offset) {
    return map_for(__builtin_return_address(0), hint, bytes, protection, flags, fd, offset);
}

/* Announced first, so that no other thread can map the range again in between. */
EXPORTED int munmap(void *start, size_t bytes) {
    if (observed())
        OBSERVER->remapped(start, bytes, NULL, 0, NULL);
    return REAL(munmap)(start, bytes);
}

EXPORTED void *mremap(void *old_start, size_t old_bytes, size_t bytes, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    void *wanted = flags & MREMAP_FIXED ? va_arg(arguments, void *) : NULL;
    va_end(arguments);
    bool seen = observed();
    void *start = REAL(mremap)(old_start, old_bytes, bytes, flags, wanted);
    bool moved = start != MAP_FAILED;
    if (seen)
        OBSERVER->remapped(old_start, moved ? old_bytes : 0, start, moved ? bytes : 0, NULL);
    return start;
}

static void starting(const char *path, char *const *argv, bool replaces) {
    if (OBSERVER != NULL)
        OBSERVER->starting(path, argv, replaces);
}

static int outcome(int failure, bool replaces) {
    if (OBSERVER != NULL && failure != 0)
        OBSERVER->start_failed(replaces);
    return failure;
}

EXPORTED int execve(const char *path, char *const argv[], char *const environment[]) {
    starting(path, argv, true);
    return outcome(REAL(execve)(path, argv, environment), true);
}

EXPORTED int execvpe(const char *name, char *const argv[], char *const environment[]) {
    starting(name, argv, true);
    return outcome(REAL(execvpe)(name, argv, environment), true);
}

EXPORTED int fexecve(int fd, char *const argv[], char *const environment[]) {
    starting(argv[0] != NULL ? argv[0] : "", argv, true);
    return outcome(REAL(fexecve)(fd, argv, environment), true);
}

EXPORTED int execv(const char *path, char *const argv[]) {
    return execve(path, argv, environ);
}

EXPORTED int execvp(const char *name, char *const argv[]) {
    return execvpe(name, argv, environ);
}

/* glibc's list forms go straight to its own execve. */
static int exec_list(int (*exec)(const char *, char *const *, char *const *), const char *file,
                     const char *first, va_list rest, bool ends_with_environment) {
    va_list counting;
    va_copy(counting, rest);
    size_t count = 1;
    for (const char *word = first; word != NULL; word = va_arg(counting, const char *))
        count++;
    va_end(counting);
    char *argv[count];
    argv[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        argv[i] = va_arg(rest, char *);
    return exec(file, argv, ends_with_environment ? va_arg(rest, char **) : environ);
}

#define EXEC_LIST(name, exec, ends_with_environment)                                               \
    EXPORTED int name(const char *file, const char *first, ...) {                                  \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int failure = exec_list(exec, file, first, rest, ends_with_environment);                   \
        va_end(rest);                                                                              \
        return failure;                                                                            \
    }

EXEC_LIST(execl, execve, false)
EXEC_LIST(execle, execve, true)
EXEC_LIST(execlp, execvpe, false)

EXPORTED int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const argv[],
                         char *const environment[]) {
    starting(path, argv, false);
    return outcome(REAL(posix_spawn)(pid, path, actions, attributes, argv, environment), false);
}

EXPORTED int posix_spawnp(pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char *const argv[],
                          char *const environment[]) {
    starting(name, argv, false);
    return outcome(REAL(posix_spawnp)(pid, name, actions, attributes, argv, environment), false);
}

EXPORTED int system(const char *command) {
    starting("sh", NULL, false);
    return REAL(system)(command);
}

EXPORTED FILE *popen(const char *command, const char *mode) {
    starting("sh", NULL, false);
    return REAL(popen)(command, mode);
}

EXPORTED void _exit(int status) {
    if (OBSERVER != NULL)
        OBSERVER->exiting();
    REAL(_exit)(status);
    __builtin_unreachable();
}
