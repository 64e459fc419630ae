/* Making a graph of immutable objects immortal for a while. */
#include "memory.h"

#include <oc/share.h>

/* What an object was before it was shared. */
typedef struct loan {
    oc_object *object;
    uint32_t refcount;
    bool tracked;
} loan;

struct oc_sharing {
    loan *loans;
    size_t count, capacity;
};

typedef struct lending {
    oc_runtime *rt;
    oc_sharing *sharing;
    oc_status status;
} lending;

static bool is_shareable(const oc_type *type) {
    return type == &oc_int_type || type == &oc_float_type || type == &oc_str_type ||
           type == &oc_bytes_type || type == &oc_tuple_type || type == &oc_frozenset_type;
}

static oc_status reserve_loan(oc_runtime *rt, oc_sharing *sharing) {
    if (sharing->count < sharing->capacity)
        return OC_OK;
    size_t capacity = sharing->capacity == 0 ? 16 : 2 * sharing->capacity;
    loan *loans = oc_memory_resize(rt, sharing->loans, capacity * sizeof *loans);
    if (loans == NULL)
        return OC_NO_MEMORY;
    sharing->loans = loans;
    sharing->capacity = capacity;
    return OC_OK;
}

static void lend(oc_object *object, void *context) {
    lending *state = context;
    if (state->status != OC_OK || oc_is_immortal(object))
        return;
    oc_sharing *sharing = state->sharing;
    state->status = is_shareable(object->type) ? reserve_loan(state->rt, sharing) : OC_TYPE_ERROR;
    if (state->status != OC_OK)
        return;
    bool tracked = oc_gc_is_tracked(object);
    sharing->loans[sharing->count++] = (loan){object, object->refcount, tracked};
    object->refcount = OC_IMMORTAL_REFCOUNT;
    if (tracked)
        oc_gc_untrack(object);
}

oc_status oc_share(oc_runtime *rt, oc_object *root, oc_sharing **sharing) {
    lending state = {rt, oc_memory_zalloc(rt, sizeof **sharing), OC_OK};
    if (state.sharing == NULL)
        return OC_NO_MEMORY;
    lend(root, &state);
    /* The loans double as the queue of objects to look into, so depth costs no stack. */
    for (size_t i = 0; state.status == OC_OK && i < state.sharing->count; i++) {
        oc_object *object = state.sharing->loans[i].object;
        if (object->type->traverse != NULL)
            object->type->traverse(object, lend, &state);
    }
    if (state.status == OC_OK)
        *sharing = state.sharing;
    else
        oc_unshare(rt, state.sharing);
    return state.status;
}

void oc_unshare(oc_runtime *rt, oc_sharing *sharing) {
    if (sharing == NULL)
        return;
    for (size_t i = 0; i < sharing->count; i++) {
        loan returned = sharing->loans[i];
        returned.object->refcount = returned.refcount;
        if (returned.tracked)
            oc_gc_track(rt, returned.object);
    }
    if (sharing->loans != NULL)
        oc_memory_release(rt, sharing->loans);
    oc_memory_release(rt, sharing);
}
