/* Growing a set once, before many keys go in. CPython does it for the keys of a set or a dict,
 * which are distinct. The design set_presize=on does it for a list or a tuple too, whose items need
 * not be, and the table is not shrunk afterwards. */
#include "set_internal.h"

oc_status oc_set_presize(oc_runtime *rt, oc_set *set, size_t more) {
    return oc_set_is_crowded(set, set->fill + more)
               ? oc_set_rebuild(rt, set, (set->used + more) * 2)
               : OC_OK;
}

oc_status oc_set_presize_for_sequence(oc_runtime *rt, oc_set *set, const oc_object *iterable) {
    if (oc_is_list(iterable))
        return oc_set_presize(rt, set, oc_list_length(iterable));
    /* A subtype can iterate as it likes. */
    if (iterable->type == &oc_tuple_type)
        return oc_set_presize(rt, set, oc_tuple_length(iterable));
    return OC_OK;
}
