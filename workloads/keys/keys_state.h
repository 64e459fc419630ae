/* What the keys workloads share: the parsed file, and its keys as objects. */
#pragma once

#include "key_builder.h"

typedef struct {
    keys_file file;
    key_builder builder;
    /* `count` keys: the file's, or several copies of a very small file's. */
    wl_object **keys;
    size_t count;
    /* Whether any key holds one. */
    bool holds_nan;
    /* Sums the hashes of the set or the sorted lists, in order. Set-up takes it, untimed. */
    uint64_t order_checksum;

    /* keys/hash: the objects whose hashes are cached, as cached_hash. */
    mapped_buffer cached;
    /* keys/dedup: how many keys, from the first, it adds. */
    size_t kept;
    /* keys/sort: a list per shape, and the items of all of them in each order, borrowed. */
    wl_object **lists;
    size_t list_count;
    wl_object **unsorted, **sorted;
} keys_state;

bool keys_load(wl_context *context);
void keys_teardown(wl_context *context);

/* Sets up `keys`, all NULL. With `repeat`, a small file is copied enough to fill a pass. */
bool keys_prepare(wl_context *context, bool repeat);
/* Builds the key at `index` of `keys`, enforcing the builder's limit. */
bool keys_build_one(wl_context *context, size_t index);
bool keys_build_all(wl_context *context);

static inline bool keys_hold_nan(const keys_state *state, size_t index) {
    return keys_file_entry(&state->file, index % state->file.count)->holds_nan;
}

bool keys_sort_setup(wl_context *context);
bool keys_sort_run(wl_context *context, uint64_t *checksum);
