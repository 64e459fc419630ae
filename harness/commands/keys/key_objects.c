#include "key_objects.h"

#include "errors.h"

oc_runtime *key_runtime_new(const oc_config *config) {
    oc_runtime *rt = oc_runtime_new(NULL, config);
    if (rt == NULL)
        g_error("out of memory");
    return rt;
}

void key_objects_open(key_objects *self, const keys_file *file, const oc_config *config) {
    oc_runtime *rt = key_runtime_new(config);
    *self = (key_objects){
        .file = file,
        .rt = rt,
        .builder = {.env = wl_env_of(rt), .stack = g_new(oc_object *, file->stack_values)},
        .kept = g_ptr_array_new(),
    };
}

void key_objects_close(key_objects *self) {
    for (guint i = 0; i < self->kept->len; i++)
        oc_decref(self->rt, g_ptr_array_index(self->kept, i));
    g_ptr_array_unref(self->kept);
    g_free(self->builder.stack);
    oc_runtime_free(self->rt);
}

uint64_t key_hash(oc_runtime *rt, oc_object *object) {
    oc_hash hash = 0;
    oc_status status = oc_object_hash(rt, object, &hash);
    /* The parser admits only hashable types, nested less deeply than the core allows. */
    g_assert(status == OC_OK);
    return (uint64_t)hash;
}

gboolean key_objects_hash_all(key_objects *self, const char *name, uint64_t *hashes,
                              uint32_t *bytes, GError **error) {
    self->builder.guarded = true;
    for (size_t i = 0; i < self->file->count; i++) {
        const key_entry *entry = keys_file_entry(self->file, i);
        oc_object *key = key_build(&self->builder, self->file, i);
        if (self->builder.crowded)
            return fail_input(error, KEYS_CROWDED_FORMAT, name, entry->line,
                              KEYS_MAX_COLLIDING_MEMBERS);
        if (key == NULL)
            return fail_run(error, "%s:%u: out of memory", name, entry->line);
        hashes[i] = key_hash(self->rt, key);
        bytes[i] = (uint32_t)oc_object_sizeof(key);
        if (entry->holds_nan)
            g_ptr_array_add(self->kept, key);
        else
            oc_decref(self->rt, key);
    }
    self->builder.guarded = false;
    return TRUE;
}

oc_object *key_objects_make(key_objects *self, size_t index) {
    oc_object *key = key_build(&self->builder, self->file, index);
    if (key == NULL)
        g_error("out of memory");
    return key;
}
