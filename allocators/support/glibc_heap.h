/* glibc's account of its own heap, for the glibc backend and for pymalloc's large blocks. */
#pragma once

#include "backend.h"

size_t oc_glibc_bytes_in_use(void);

/* False when malloc is not glibc's. Merges neighbouring free chunks, as any large malloc does. */
bool oc_glibc_heap_usage(oc_backend_usage *usage);
