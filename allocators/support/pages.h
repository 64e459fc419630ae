/* What the kernel says of a range of pages. */
#pragma once

#include <stddef.h>

size_t oc_pages_size(void);

/* How many of these bytes lie on resident pages. SIZE_MAX when some of them are not mapped. */
size_t oc_pages_resident_bytes(const void *start, size_t size);
