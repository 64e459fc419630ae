/* How a change of one bit in the input spreads through a hash. */
#pragma once

#include <json.h>
#include <oc/hash.h>

/* The input is two words: the items of a pair of random 60-bit ints, which hash to themselves, or
 * the halves of 16 random bytes. docs/hashes.md describes the JSON. */
json_object *avalanche_of_tuples(const oc_hash_function *hash);
json_object *avalanche_of_bytes(const oc_hash_function *hash);

/* The bias that sampling alone gives a perfect hash. */
double avalanche_least_bias(double samples);
