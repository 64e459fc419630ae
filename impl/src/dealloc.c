/* Destroying objects. Past a fixed depth a dead object waits on a list until the outermost
 * deallocation ends, so the stack stays small; CPython calls this the trashcan. */
#include "containers.h"
#include "int_block.h"
#include "sequence.h"

#include <oc/tuple.h>

enum { MAX_DEALLOC_DEPTH = 50 };

void oc_object_free(oc_runtime *rt, oc_object *object) {
    oc_memory_release(rt, object->type->flags & OC_TYPE_GC ? oc_gc_object_end(rt, object) : object);
}

static OC_NOINLINE void destroy_deferred(oc_runtime *rt) {
    while (rt->deferred != NULL) {
        oc_object *object = rt->deferred;
        rt->deferred = object->next_free;
        object->word = 1;
        object->type->dealloc(rt, object);
    }
}

OC_INLINE void leave_dealloc(oc_runtime *rt) {
    if (OC_UNLIKELY(rt->deferred != NULL) && rt->dealloc_depth == 1)
        destroy_deferred(rt);
    rt->dealloc_depth--;
}

OC_INLINE void recycle_exact_tuple(oc_runtime *rt, oc_object *tuple) {
    size_t length = oc_tuple_length(tuple);
    if (length > OC_TUPLE_FREELISTS ||
        !oc_freelist_push(&rt->freelists[OC_FREELIST_TUPLE + length - 1], tuple))
        oc_gc_object_release(rt, tuple, oc_tuple_bytes(length));
}

/* Releases the first `count` items, last first as CPython's tuple_dealloc does, and the tuple. */
static OC_NOINLINE void finish_tuple(oc_runtime *rt, oc_object *tuple, size_t count) {
    rt->dealloc_depth++;
    while (count > 0)
        oc_xdecref(rt, oc_tuple_item(tuple, --count));
    if (OC_LIKELY(tuple->type == &oc_tuple_type))
        recycle_exact_tuple(rt, tuple);
    else
        oc_gc_object_release(rt, tuple, oc_tuple_bytes(oc_tuple_length(tuple) + 1));
    leave_dealloc(rt);
}

void oc_tuple_dealloc(oc_runtime *rt, oc_object *self) {
    finish_tuple(rt, self, oc_tuple_length(self));
}

static OC_NOINLINE void dealloc_by_type(oc_runtime *rt, oc_object *object) {
    const oc_type *type = object->type;
    if (type->flags & OC_TYPE_GC)
        oc_gc_untrack(object);
    if (type->dealloc == NULL) {
        oc_object_free(rt, object);
    } else if (OC_UNLIKELY(rt->dealloc_depth >= MAX_DEALLOC_DEPTH)) {
        object->next_free = rt->deferred;
        rt->deferred = object;
    } else {
        rt->dealloc_depth++;
        type->dealloc(rt, object);
        leave_dealloc(rt);
    }
}

/* A tuple whose items outlive it is dealt with here, with no call and no stack frame. */
void oc_object_dealloc(oc_runtime *rt, oc_object *object) {
    if (object->type != &oc_tuple_type || OC_UNLIKELY(rt->dealloc_depth >= MAX_DEALLOC_DEPTH)) {
        if (object->type == &oc_int_type)
            oc_int_dealloc(rt, object);
        else if (object->type == &oc_str_type)
            oc_str_type.dealloc(rt, object);
        else
            dealloc_by_type(rt, object);
        return;
    }
    oc_gc_untrack(object);
    /* Only the immortal () has no items. */
    size_t count = oc_tuple_length(object);
    do {
        oc_object *item = oc_tuple_item(object, count - 1);
        if (OC_UNLIKELY(item == NULL))
            continue;
        int32_t references = (int32_t)item->refcount;
        if (OC_LIKELY(references > 1)) {
            item->refcount = (uint32_t)references - 1;
        } else if (references == 1) {
            finish_tuple(rt, object, count);
            return;
        }
    } while (--count > 0);
    recycle_exact_tuple(rt, object);
}
