/* Establishes who serves a process's blocks: by what malloc is bound to, and on real blocks. */
#pragma once

#include "backend.h"

/* Whether the allocator under proof owns a block; or, for one that cannot tell, a count of its
 * bytes in use, which must rise with each block. Give one of the two. */
typedef struct backend_witness {
    bool (*owns)(const oc_allocator *allocator, void *block);
    size_t (*bytes_in_use)(void);
    /* Smaller blocks are not tried: a cache can serve them without moving the count. */
    size_t least_size;
    /* Nor larger ones, unless this is 0. */
    size_t greatest_size;
} backend_witness;

/* Takes blocks from alloc, zalloc and resize, and has the witness vouch for each. */
bool oc_backend_prove_blocks(const oc_allocator *allocator, const backend_witness *witness,
                             oc_backend_error *error);

/* malloc, calloc, realloc and free must all come from the shared object that defines `symbol`,
 * which must be `library` if that is not NULL. `name` is what the error calls the allocator. */
bool oc_backend_prove_linked(const char *name, const char *symbol, const char *library,
                             oc_backend_error *error);

/* With a NULL library, glibc must serve the allocator's large blocks. Otherwise that library must
 * be loaded and own malloc. */
bool oc_backend_prove_system(const oc_allocator *allocator, const char *library,
                             oc_backend_error *error);

bool oc_backend_malloc_is_glibc(void);

/* The file that malloc comes from. */
const char *oc_backend_malloc_file(void);

/* A function of the shared object that malloc comes from, or NULL if it has none of that name. */
void *oc_backend_malloc_symbol(const char *symbol);
