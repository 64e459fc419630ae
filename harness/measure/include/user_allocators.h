/* The allocators that a user names with --allocator NAME=LIB.so. */
#pragma once

#include "installation.h"

/* Checks each NAME=LIB.so, and returns named_text: the name and the library's absolute path.
 * `specs` may be NULL. */
GPtrArray *user_allocators_parse(const installation *install, const char *const *specs,
                                 GError **error);
