/* The keys of a file as objects of the core. They are made on demand and dropped at once, so ten
 * million keys need no more memory than their hashes. */
#pragma once

#include "key_builder.h"

#include <glib.h>
#include <oc/oc.h>

typedef struct {
    const keys_file *file;
    oc_runtime *rt;
    key_builder builder;
    /* Keys that hold a NaN stay alive, as in a set, or the next NaN would get the same address. */
    GPtrArray *kept;
    /* Once set, the objects and hashes given out may be stand-ins, and findings are void. */
    bool out_of_memory;
} key_objects;

/* False if memory runs out. It must not move until it is closed, which it must be either way. */
bool key_objects_open(key_objects *self, const keys_file *file, const oc_config *config);
void key_objects_close(key_objects *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(key_objects, key_objects_close)

/* Fills in the hash and sys.getsizeof of every key; a file of hashes leaves `bytes` alone. Fails
 * for a key past the builder's limit. */
bool key_objects_hash_all(key_objects *self, const char *name, uint64_t *hashes, uint32_t *bytes,
                          GError **error);

/* A new reference. Call it only after key_objects_hash_all has accepted the file. */
oc_object *key_objects_make(key_objects *self, size_t index);

/* The hash of a key or of a part of one. */
uint64_t key_hash(oc_runtime *rt, oc_object *object);
