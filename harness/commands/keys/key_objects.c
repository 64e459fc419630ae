#include "key_objects.h"

#include "errors.h"

static void *noted(void *self, void *block) {
    ((key_objects *)self)->out_of_memory |= block == NULL;
    return block;
}

static void *noting_alloc(void *self, size_t size) {
    return noted(self, oc_libc_allocator.alloc(NULL, size));
}

static void *noting_zalloc(void *self, size_t size) {
    return noted(self, oc_libc_allocator.zalloc(NULL, size));
}

static void *noting_resize(void *self, void *block, size_t size) {
    return noted(self, oc_libc_allocator.resize(NULL, block, size));
}

bool key_objects_open(key_objects *self, const keys_file *file, const oc_config *config) {
    *self = (key_objects){.file = file, .kept = g_ptr_array_new()};
    oc_allocator noting = {"libc",        self,          noting_alloc,
                           noting_zalloc, noting_resize, oc_libc_allocator.release};
    self->rt = oc_runtime_new(&noting, config);
    self->builder = (key_builder){.env = wl_env_of(self->rt),
                                  .stack = g_try_new(oc_object *, file->stack_values + 1)};
    return self->rt != NULL && self->builder.stack != NULL;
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
    /* The parser admits only hashable types, nested less deeply than the core allows. That leaves
     * running out of memory, which the allocator notes. */
    return oc_object_hash(rt, object, &hash) == OC_OK ? (uint64_t)hash : 0;
}

bool key_objects_hash_all(key_objects *self, const char *name, uint64_t *hashes, uint32_t *bytes,
                          GError **error) {
    self->builder.guarded = true;
    for (size_t i = 0; i < self->file->count; i++) {
        if (self->file->of_hashes) {
            key_step step;
            key_next_step(keys_file_code(self->file, i), &step);
            hashes[i] = (uint64_t)step.integer;
            continue;
        }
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
    return true;
}

oc_object *key_objects_make(key_objects *self, size_t index) {
    oc_object *key = key_build(&self->builder, self->file, index);
    self->out_of_memory |= key == NULL;
    return key != NULL ? key : oc_none();
}
