/* Describes objects by reading their memory at CPython 3.14's offsets. The same code reads both
 * models, so equal descriptions also mean equal layouts. */
#pragma once

#include "model.h"

/* Digits of an int, or items of a container. */
size_t observe_length(const void *object);

bool observe_holds(const void *container, kind wanted);

/* Whether printing it would visit few enough objects. Shared items count each time. */
bool observe_is_printable(const void *object);

/* Appends the kind, the reference count, "t" if it is tracked, the fields, and a digest of the
 * contents two levels down. A set's digest covers every slot, and so its iteration order. */
void observe_object(GString *out, const void *object);

/* Appends a digest of what Python code can see of it: no counts, tables or cached hashes. */
void observe_value(GString *out, const void *object, bool sets_in_any_order);

/* False only if no frozenset's hash goes into the object's. */
bool observe_may_hash_frozenset(const void *object);

/* Appends short text as it is, and long text as its start and a digest. */
void observe_text(GString *out, const GString *text);

void observe_heap(GString *out, heap_state heap);
