/* The process's malloc, whoever provides it. */
#pragma once

#include "backend.h"

/* A table over malloc, calloc, realloc and free. */
oc_allocator oc_system_malloc_table(const char *name);

size_t oc_system_malloc_usable_size(const oc_allocator *allocator, void *block);

/* Calls the provider's purge, if it has one of jemalloc's, mimalloc's, tcmalloc's or glibc's. */
void oc_system_malloc_purge(const oc_allocator *allocator);
/* Whether it has one. glibc's malloc_trim does nothing for another library's heap. */
bool oc_system_malloc_can_purge(void);
