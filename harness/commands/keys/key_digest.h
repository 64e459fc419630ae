/* Second opinions on keys that share a hash, from a mixer with no structure to exploit. */
#pragma once

#include "hash_fault.h"
#include "key_objects.h"

/* The same for equal keys, such as 1, 1.0 and True, and all but surely different for others. */
uint64_t key_value_digest(oc_runtime *rt, oc_object *key);

/* What a perfect mixer would make of the real hashes of the key's numbers, strs and bytes. When two
 * keys agree here too, no tuple or frozenset hash could have told them apart. */
uint64_t key_items_digest(oc_runtime *rt, oc_object *key);

/* For two keys with one hash but different items digests: the mixer that lost the difference. */
hash_fault key_mixer_at_fault(oc_runtime *rt, oc_object *first, oc_object *second);
