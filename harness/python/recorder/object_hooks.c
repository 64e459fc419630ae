/* Labels blocks with their objects, and tells from the real freelists how each object was made. An
 * object with no new block came off a list. One with a new block was a miss if its list was empty,
 * and otherwise took a path that never asks the list, as list(x) does. When an object is announced,
 * only its address and type are valid. Other releases than the one that traces model
 * get the labels alone, and one without an object tracer gets nothing. */
#include "lines.h"
#include "silent_changes.h"

#if CPYTHON_HAS_REF_TRACER

enum { NO_LIST = TRACE_LISTS, TYPE_PROBES = 4 };

/* A cache. objbench is told whenever an entry takes a new type. */
static PyTypeObject *entry_types[RING_TYPE_ENTRIES];
static uint8_t entry_lists[RING_TYPE_ENTRIES];

static const void *resized_block;

static unsigned first_entry(const void *type) {
    uint32_t mixed = (uint32_t)(((uintptr_t)type * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
    return 1 + (unsigned)(((uint64_t)mixed * (RING_TYPE_ENTRIES - TYPE_PROBES)) >> 32);
}

/* By name, as CPython does not export all of these types. No class of the program's is immutable.
 */
static uint8_t list_of(const PyTypeObject *type) {
    for (int list = 0; list < TRACE_LISTS && (type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE); list++) {
        const char *name = trace_lists[list].type_name;
        if (name != NULL && strcmp(name, type->tp_name) == 0)
            return (uint8_t)list;
    }
    return NO_LIST;
}

static unsigned add_type(PyTypeObject *type, unsigned first) {
    unsigned entry = first;
    while (entry < first + TYPE_PROBES - 1 && entry_types[entry] != NULL)
        entry++;
    entry_types[entry] = type;
    entry_lists[entry] = list_of(type);
    size_t length = strnlen(type->tp_name, TRACE_MAX_NAME_BYTES);
    ring_record *record = emitter.next;
    memcpy(emit_payload(RECORD_TYPE, NULL, 0, length), type->tp_name, length);
    record->type = entry;
    lookup_hooks_watch(type);
    return entry;
}

static inline unsigned find_type(PyTypeObject *type) {
    unsigned first = first_entry(type);
    for (unsigned entry = first; entry < first + TYPE_PROBES; entry++)
        if (entry_types[entry] == type)
            return entry;
    return add_type(type, first);
}

unsigned object_hooks_type_entry(PyTypeObject *type) {
    return find_type(type);
}

/* A new class may have the address of one that died. */
static void forget_type(const PyObject *type) {
    unsigned first = first_entry(type);
    for (unsigned entry = first; entry < first + TYPE_PROBES; entry++)
        if (entry_types[entry] == (const PyTypeObject *)type)
            entry_types[entry] = NULL;
}

/* A block's record must follow the one that names its type. Another thread's may lie between. */
static inline ring_record *make_last(ring_record *record) {
    if (record + 1 == emitter.next)
        return record;
    record->line = lines_current();
    *emitter.next = *record;
    record->kind = RECORD_NOTHING;
    return emitter.next++;
}

#if CPYTHON_IS_MODELLED
/* NULL for the lists that CPython lacks. */
static const cpython_freelist *real_lists[TRACE_LISTS];

static unsigned tuple_list(size_t length) {
    return length - 1 <= TRACE_LIST_TUPLE_20 ? TRACE_LIST_TUPLE_1 + (unsigned)length - 1 : NO_LIST;
}

static bool is_empty(unsigned list) {
    return real_lists[list] == NULL || cpython_freelist_length(real_lists[list]) <= 0;
}

static inline void label_new_block(ring_record *record, unsigned entry) {
    unsigned list = entry_lists[entry];
    size_t bytes = record->bytes;
    record->type = entry;
    if (list == TRACE_LIST_TUPLE_1) {
        list = tuple_list((bytes - TRACE_TUPLE_BASE_BYTES) / sizeof(PyObject *));
    } else if (list == TRACE_LIST_INT && bytes == trace_lists[TRACE_LIST_INT2].block_bytes) {
        if (is_empty(list))
            emitter.fresh_int = record;
        else
            list = TRACE_LIST_INT2;
    }
    /* Not just equal: some paths ask 28 bytes for an int, which every allocator rounds to 32. */
    if (list != NO_LIST && is_empty(list) && bytes <= trace_lists[list].block_bytes) {
        record->kind = RECORD_MISS;
        record->detail = list;
    }
}

static inline void record_reuse(PyObject *object, unsigned entry) {
    unsigned list = entry_lists[entry];
    if (list == NO_LIST || real_lists[list] == NULL)
        return;
    if (list == TRACE_LIST_TUPLE_1)
        list = tuple_list((size_t)Py_SIZE(object));
    if (list != NO_LIST)
        emit_at(lines_current(), RECORD_POP, cpython_block_of(object), list, 0, 0);
}

static inline void record_destruction(PyObject *object, unsigned entry) {
    unsigned list = entry_lists[entry];
    if (list == TRACE_LIST_TUPLE_1) {
        list = tuple_list((size_t)Py_SIZE(object));
    } else if (list == TRACE_LIST_INT) {
        size_t digits = cpython_int_digit_count(object);
        list = digits <= 1 ? TRACE_LIST_INT : digits == 2 ? TRACE_LIST_INT2 : NO_LIST;
    }
    emitter.last_push =
        list == NO_LIST ? NULL : emit(RECORD_PUSH, cpython_block_of(object), list, 0);
}

static void find_real_lists(void) {
    for (int list = 0; list < TRACE_LISTS; list++)
        real_lists[list] = cpython_freelist_named(trace_lists[list].name);
}
#else
static inline void label_new_block(ring_record *record, unsigned entry) {
    record->type = entry;
}

static inline void record_reuse(PyObject *object, unsigned entry) {
    emit_at(lines_current(), RECORD_REUSE, cpython_block_of(object), 0, entry, 0);
}

static inline void record_destruction(PyObject *object, unsigned entry) {
    (void)object;
    (void)entry;
}

static void find_real_lists(void) {}
#endif

static inline void record_creation(PyObject *object, unsigned entry) {
    const void *block = cpython_block_of(object);
    ring_record *fresh = emitter.fresh_block;
    if (fresh != NULL && fresh->address == (uintptr_t)block) {
        label_new_block(make_last(fresh), entry);
        emitter.fresh_block = NULL;
    } else if (block != resized_block) {
        record_reuse(object, entry);
    }
    resized_block = NULL;
    if (PyType_Check(object))
        forget_type(object);
}

/* The collector clears each dead object while it holds a reference, and then drops that. If the
 * object dies of this, what it had referred to had referred back to it. Every other death is a
 * consequence of a clearing, and so happens deeper in the C stack. */
static void note_cycle(PyObject *object, uintptr_t stack) {
    if (stack < silent.shallowest_death || !cpython_awaits_clearing(object))
        return;
    silent.shallowest_death = stack;
    emit(RECORD_CYCLE, cpython_block_of(object), 0, 0);
}

int object_hooks_trace(PyObject *object, PyRefTracerEvent event, void *data) {
    (void)data;
    if (object == NULL || !emitter_lock())
        return 0;
    silent_changes_poll(NULL);
    unsigned entry = find_type(Py_TYPE(object));
    if (silent.collecting && event != PyRefTracer_CREATE)
        note_cycle(object, (uintptr_t)__builtin_frame_address(0));
    if (event == PyRefTracer_CREATE)
        record_creation(object, entry);
    else
        record_destruction(object, entry);
    emitter_unlock();
    return 0;
}

/* _PyTuple_Resize announces a death and a birth around its realloc, and neither meets a list. */
void object_hooks_note_resize(const void *old_block, const void *new_block) {
    if (emitter.last_push != NULL && emitter.last_push->address == (uintptr_t)old_block &&
        emitter.last_push + 1 == emitter.next)
        emitter.last_push->kind = RECORD_NOTHING;
    resized_block = new_block;
}

void object_hooks_install(void) {
    find_real_lists();
    PyRefTracer_SetTracer(object_hooks_trace, NULL);
}
#else
void object_hooks_note_resize(const void *old_block, const void *new_block) {
    (void)old_block;
    (void)new_block;
}

void object_hooks_install(void) {}
#endif
