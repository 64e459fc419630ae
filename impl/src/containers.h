/* What the containers take from other files, mostly to fill their type tables. */
#pragma once

#include <oc/type.h>

/* dealloc.c */
void oc_tuple_dealloc(oc_runtime *rt, oc_object *self);

/* hash.c */
oc_status oc_tuple_hash(oc_runtime *rt, oc_object *self, oc_hash *hash);
oc_status oc_frozenset_hash(oc_runtime *rt, oc_object *self, oc_hash *hash);

/* frozenset_hash.c: the hash that a frozenset with these keys has. */
oc_hash oc_set_contents_hash(const oc_runtime *rt, const oc_set *set);

/* compare.c */
oc_status oc_tuple_compare(oc_runtime *rt, oc_object *self, oc_object *other, oc_compare_op op,
                           bool *result);
oc_status oc_list_compare(oc_runtime *rt, oc_object *self, oc_object *other, oc_compare_op op,
                          bool *result);

/* list.c: an empty list with this capacity, or NULL when out of memory. */
oc_object *oc_list_with_room(oc_runtime *rt, size_t capacity);

/* set_compare.c */
oc_status oc_set_compare(oc_runtime *rt, oc_object *self, oc_object *other, oc_compare_op op,
                         bool *result);

/* repr.c */
oc_status oc_tuple_repr(oc_runtime *rt, oc_object *self, oc_text *text);
oc_status oc_list_repr(oc_runtime *rt, oc_object *self, oc_text *text);
oc_status oc_set_repr(oc_runtime *rt, oc_object *self, oc_text *text);
oc_status oc_dict_repr(oc_runtime *rt, oc_object *self, oc_text *text);
oc_status oc_dict_view_repr(oc_runtime *rt, oc_object *self, oc_text *text);

/* dict_views.c: for a dict or a view. */
oc_status oc_dict_iter(oc_runtime *rt, oc_object *self, oc_object **iterator);

/* iterators.c */
oc_status oc_tuple_iter(oc_runtime *rt, oc_object *self, oc_object **iterator);
oc_status oc_list_iter(oc_runtime *rt, oc_object *self, oc_object **iterator);
oc_status oc_set_iter(oc_runtime *rt, oc_object *self, oc_object **iterator);
