/* Records hashes, comparisons and set operations by replacing the slots of the built-in types. A
 * value that is stored whole is one event. For any other, the calls on its items are the events. */
#include "hooks.h"
#include "value_encoder.h"

enum { TUPLE, INT, FLOAT, STR, BYTES, FROZENSET, HOOKED_TYPES };

static hashfunc real_hash[HOOKED_TYPES];
static richcmpfunc real_compare[HOOKED_TYPES];
static PyCFunction real_set_add;
static objobjproc real_set_contains, real_frozenset_contains;

static RECORDER_THREAD_LOCAL bool inside_stored_value;
/* A key whose set operation is recorded already, hash and all. */
static RECORDER_THREAD_LOCAL PyObject *recorded_key;

typedef struct hash_use {
    trace_event_kind kind;
    PyObject *set;
} hash_use;

static bool should_record(void) {
    return !inside_stored_value && emitter_is_active();
}

static void start_buffer(value_buffer *buffer) {
    buffer->count = 0;
    buffer->omit_paths = emitter.hub->omit_paths;
}

static void emit_hash(hash_use use, int64_t hash, const uint8_t *value, size_t count) {
    if (!emitter_lock())
        return;
    const void *block = use.set == NULL ? NULL : cpython_block_of(use.set);
    uint8_t *payload = emit_payload(RECORD_HASH, block, use.kind, sizeof hash + count);
    memcpy(payload, &hash, sizeof hash);
    memcpy(payload + sizeof hash, value, count);
    emitter_unlock();
}

/* False if the value is opaque, and so is still to be hashed. Never inlined: the buffer must be off
 * the stack before that call, which may recurse as deep as the program's tuples. */
__attribute__((noinline)) static bool record_hash(hash_use use, PyObject *object, hashfunc function,
                                                  Py_hash_t *hash) {
    value_buffer buffer;
    start_buffer(&buffer);
    if (!value_encode(&buffer, object)) {
        uint8_t tag = value_opaque_tag(object);
        emit_hash(use, 0, &tag, 1);
        return false;
    }
    inside_stored_value = true;
    *hash = function(object);
    inside_stored_value = false;
    emit_hash(use, *hash, buffer.bytes, buffer.count);
    return true;
}

/* Two opcodes reach a set through no slot, so the hash of their key is our only sight of them. */
static hash_use use_of(PyObject *key) {
    bool adds;
    PyObject *set = cpython_set_of_instruction(key, &adds);
    return (hash_use){set == NULL ? TRACE_HASH : adds ? TRACE_SET_ADD : TRACE_SET_LOOKUP, set};
}

static inline Py_hash_t hook_hash(int type, PyObject *object) {
    Py_hash_t hash;
    if (object == recorded_key)
        recorded_key = NULL;
    else if (should_record() && record_hash(use_of(object), object, real_hash[type], &hash))
        return hash;
    return real_hash[type](object);
}

/* False if a value is opaque, and so they are still to be compared. */
__attribute__((noinline)) static bool record_comparison(int type, PyObject *left, PyObject *right,
                                                        int comparison, PyObject **result) {
    value_buffer buffer;
    start_buffer(&buffer);
    if (!value_encode(&buffer, left) || !value_encode(&buffer, right))
        return false;
    inside_stored_value = true;
    *result = real_compare[type](left, right, comparison);
    inside_stored_value = false;
    if ((*result == Py_True || *result == Py_False) && emitter_lock()) {
        unsigned detail = 2 * (unsigned)comparison + (*result == Py_True);
        memcpy(emit_payload(RECORD_COMPARE, NULL, detail, buffer.count), buffer.bytes,
               buffer.count);
        emitter_unlock();
    }
    return true;
}

static inline PyObject *hook_compare(int type, PyObject *left, PyObject *right, int comparison) {
    PyObject *result;
    if (should_record() && record_comparison(type, left, right, comparison, &result))
        return result;
    return real_compare[type](left, right, comparison);
}

/* A slot is not told which type it belongs to, and C subclasses inherit it. */
#define DEFINE_HOOKS(name, type)                                                                   \
    static Py_hash_t name##_hash(PyObject *object) {                                               \
        return hook_hash(type, object);                                                            \
    }                                                                                              \
    static PyObject *name##_compare(PyObject *left, PyObject *right, int comparison) {             \
        return hook_compare(type, left, right, comparison);                                        \
    }

DEFINE_HOOKS(tuple, TUPLE)
DEFINE_HOOKS(int, INT)
DEFINE_HOOKS(float, FLOAT)
DEFINE_HOOKS(str, STR)
DEFINE_HOOKS(bytes, BYTES)
DEFINE_HOOKS(frozenset, FROZENSET)

static void record_set_operation(trace_event_kind kind, PyObject *set, PyObject *key) {
    Py_hash_t hash;
    if (should_record()) {
        /* This hash is ours, and no lookup. */
        bool was_inside = inside_lookup;
        inside_lookup = true;
        record_hash((hash_use){kind, set}, key, PyObject_Hash, &hash);
        inside_lookup = was_inside;
        recorded_key = key;
    }
}

static PyObject *hook_set_add(PyObject *set, PyObject *key) {
    record_set_operation(TRACE_SET_ADD, set, key);
    PyObject *result = real_set_add(set, key);
    recorded_key = NULL;
    return result;
}

static int hook_set_contains(PyObject *set, PyObject *key) {
    record_set_operation(TRACE_SET_LOOKUP, set, key);
    int found = (PyFrozenSet_Check(set) ? real_frozenset_contains : real_set_contains)(set, key);
    recorded_key = NULL;
    return found;
}

static void replace_slots(int index, PyTypeObject *type, hashfunc hash, richcmpfunc compare) {
    real_hash[index] = type->tp_hash;
    real_compare[index] = type->tp_richcompare;
    type->tp_hash = hash;
    type->tp_richcompare = compare;
}

void value_hooks_install(void) {
    replace_slots(TUPLE, &PyTuple_Type, tuple_hash, tuple_compare);
    replace_slots(INT, &PyLong_Type, int_hash, int_compare);
    replace_slots(FLOAT, &PyFloat_Type, float_hash, float_compare);
    replace_slots(STR, &PyUnicode_Type, str_hash, str_compare);
    replace_slots(BYTES, &PyBytes_Type, bytes_hash, bytes_compare);
    replace_slots(FROZENSET, &PyFrozenSet_Type, frozenset_hash, frozenset_compare);

    /* Both are read first, as the two types may share one table. */
    real_set_contains = PySet_Type.tp_as_sequence->sq_contains;
    real_frozenset_contains = PyFrozenSet_Type.tp_as_sequence->sq_contains;
    PySet_Type.tp_as_sequence->sq_contains = hook_set_contains;
    PyFrozenSet_Type.tp_as_sequence->sq_contains = hook_set_contains;
    for (PyMethodDef *method = PySet_Type.tp_methods; method->ml_name != NULL; method++) {
        if (strcmp(method->ml_name, "add") == 0) {
            real_set_add = method->ml_meth;
            method->ml_meth = hook_set_add;
        }
    }
}
