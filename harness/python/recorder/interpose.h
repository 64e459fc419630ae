/* How the recorder sees calls into the C library. INTERPOSE_LIBRARY is preloaded, defines malloc,
 * mmap, exec and their relatives, and passes each call on to the next definition, which may be the
 * user's own allocator. It names no symbol of Python's, so that it loads into any program. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct interpose_observer {
    /* Whether the memory call that begins now is the program's own, and not one that an allocator
     * makes on its behalf. If so, just one of the next four follows. */
    bool (*enter)(void);
    /* `block` may be NULL. `alignment` is 0 for the usual one. */
    void (*allocated)(void *block, size_t bytes, size_t alignment, bool zeroed);
    /* These two make the call themselves. */
    void *(*resize)(void *(*real)(void *, size_t), void *block, size_t bytes);
    void (*release)(void (*real)(void *), void *block);
    /* Either range may be empty. `caller` is the code that maps the new one. Without it, that is
     * the old one moved, and anonymous if the old one was. */
    void (*remapped)(void *old_start, size_t old_bytes, void *start, size_t bytes,
                     const void *caller);

    /* Around the start of a program, in this process if it `replaces` ours. These may run in the
     * child of a vfork. `argv` may be NULL. */
    void (*starting)(const char *path, char *const *argv, bool replaces);
    void (*start_failed)(bool replaces);
    /* Before _exit. */
    void (*exiting)(void);
} interpose_observer;

/* The library's variable, a pointer to the observer. It is set once, before there are threads. */
#define INTERPOSE_OBSERVER_SYMBOL "objbench_interpose_observer"
