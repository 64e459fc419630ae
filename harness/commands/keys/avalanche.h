/* How a change of one bit in an item spreads through a tuple's hash. */
#pragma once

#include <json.h>
#include <oc/config.h>

/* For pairs of random 60-bit ints, which hash to themselves. Gives {"samples", "first_item",
 * "last_item", "matrix"}. The two items have, for each input bit, the share of the hash's bits that
 * flip with it. The matrix has that share for each byte of the last item and each byte of the hash.
 * A perfect mixer gives 0.5 throughout. */
json_object *avalanche_measure(const oc_config *config, unsigned samples);
