/* Lending immutable objects to other threads. While shared they are immortal and untracked, so
 * nothing writes to them but the atomic hash caches. Any runtime with the same hashes and
 * hash_seed may then hash, compare, print and hold them. */
#pragma once

#include <oc/object.h>

OC_BEGIN_DECLS

typedef struct oc_sharing oc_sharing;

/* Makes `root` and all that it holds immortal; what already is stays as it is. Fails with
 * OC_TYPE_ERROR unless all are None, bools, ints, floats, strs, bytes, tuples or frozensets, or
 * with OC_NO_MEMORY. Call it before the other threads start to look. */
OC_CHECKED oc_status oc_share(oc_runtime *rt, oc_object *root, oc_sharing **sharing);

/* Gives the objects their old reference counts back, and frees `sharing`; NULL is ignored.
 * References were not counted meanwhile: drop those taken since oc_share before this call, and
 * those held earlier after it. End overlapping sharings in reverse order. Cannot fail. */
void oc_unshare(oc_runtime *rt, oc_sharing *sharing);

OC_END_DECLS
