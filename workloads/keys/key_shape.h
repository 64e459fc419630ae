/* Which keys Python can sort together. 1 and 'a' have no order, nor do (1, 'a') and (1, 2). */
#pragma once

#include "keys_file.h"

/* The shape of None, and of a key that holds a frozenset or a NaN. Sorting these raises an error,
 * or gives an order that depends on the algorithm. */
#define KEY_SHAPE_UNORDERED 0

/* Keys of any other one shape are totally ordered. All numbers have one shape. A tuple's is that of
 * its items, less repeats at the end, so (1,) and (1, 2.5, 3) share theirs. `stack` needs room for
 * the file's stack_values. */
uint64_t key_shape(const keys_file *file, size_t index, uint64_t *stack);
