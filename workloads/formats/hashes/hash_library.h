/* A user's own hash functions, from a shared library. docs/hashes.md says what it must export. */
#pragma once

#include <oc/config.h>

enum { HASH_LIBRARY_MESSAGE_BYTES = 512 };

/* Loads the library for good, and fills in the functions of `hash`. On failure `message` says why,
 * without naming the file. */
bool hash_library_load(const char *path, oc_hash_function *hash,
                       char message[HASH_LIBRARY_MESSAGE_BYTES]);

/* For a runner, whose arm has at most two: loads NAME=PATH, which is split in place and kept, into
 * a list that can be a configuration's extra_hashes. */
bool hash_library_add_to_process(char *spec);
const oc_hash_function *hash_library_of_process(void);

/* Sums the hashes of fixed inputs. Each is hashed twice, at different addresses, between different
 * neighbours and after different calls; false if the two disagree. A function that is repeatable
 * also gives every process the same sum. */
bool hash_library_fingerprint(const oc_hash_function *hash, uint64_t *fingerprint,
                              char message[HASH_LIBRARY_MESSAGE_BYTES]);
