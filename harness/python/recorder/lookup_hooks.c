/* Counts the work of set and dict lookups, for keys of any type. A lookup hashes its key, and then
 * compares it with each key of the same hash. So a test for equality belongs to a lookup if it is
 * on the object that was hashed last, and the same instruction is still running. */
#include "hooks.h"
#include "lines.h"

RECORDER_THREAD_LOCAL bool inside_lookup;

#if CPYTHON_HAS_REF_TRACER
/* Of distinct C functions. All classes written in Python share one for each slot. */
enum { MAX_WRAPPED = 128 };

typedef struct lookup {
    /* Only ever compared: it may be dead. */
    const PyObject *key;
    const cpython_frame *frame;
    const char *instruction;
} lookup;

static hashfunc real_hashes[MAX_WRAPPED];
static richcmpfunc real_comparisons[MAX_WRAPPED];
static RECORDER_THREAD_LOCAL lookup last_lookup;

static lookup lookup_of(const PyObject *key) {
    const cpython_frame *frame = cpython_current_frame(PyThreadState_Get());
    return (lookup){key, frame, frame == NULL ? NULL : cpython_frame_instruction(frame)};
}

static void record(record_kind kind, const PyObject *key) {
    if (!emitter_lock())
        return;
    unsigned type = object_hooks_type_entry(Py_TYPE(key));
    emit_at(lines_current(), kind, NULL, 0, type, 0);
    emitter_unlock();
}

__attribute__((noinline)) static Py_hash_t count_hash(PyObject *key, hashfunc real) {
    inside_lookup = true;
    Py_hash_t hash = real(key);
    inside_lookup = false;
    last_lookup = lookup_of(key);
    record(RECORD_LOOKUP, key);
    return hash;
}

/* A small int is its own hash, so no two of them collide but -1 and -2. */
__attribute__((noinline)) static Py_hash_t hook_hash(PyObject *key, hashfunc real) {
    if (inside_lookup || (PyLong_CheckExact(key) && cpython_int_digit_count(key) <= 1))
        return real(key);
    return count_hash(key, real);
}

/* A table asks its own key first, so NotImplemented from ours is the last word: unequal. */
__attribute__((noinline)) static PyObject *count_comparison(PyObject *left, PyObject *right,
                                                            richcmpfunc real) {
    lookup now = lookup_of(last_lookup.key);
    if (now.frame != last_lookup.frame || now.instruction != last_lookup.instruction)
        return real(left, right, Py_EQ);
    inside_lookup = true;
    PyObject *result = real(left, right, Py_EQ);
    inside_lookup = false;
    if (result == Py_False || (result == Py_NotImplemented && left == now.key))
        record(RECORD_COLLISION, now.key);
    return result;
}

__attribute__((noinline)) static PyObject *hook_compare(PyObject *left, PyObject *right,
                                                        int comparison, richcmpfunc real) {
    if (comparison != Py_EQ || inside_lookup ||
        (right != last_lookup.key && left != last_lookup.key))
        return real(left, right, comparison);
    return count_comparison(left, right, real);
}

/* A slot is not told what it replaced, and subclasses inherit it, so each real function has hooks
 * of its own. */
// clang-format off
#define EIGHT(DO, n) DO(n##0) DO(n##1) DO(n##2) DO(n##3) DO(n##4) DO(n##5) DO(n##6) DO(n##7)
#define EACH_INDEX(DO) \
    EIGHT(DO, 000) EIGHT(DO, 001) EIGHT(DO, 002) EIGHT(DO, 003) EIGHT(DO, 004) EIGHT(DO, 005) \
    EIGHT(DO, 006) EIGHT(DO, 007) EIGHT(DO, 010) EIGHT(DO, 011) EIGHT(DO, 012) EIGHT(DO, 013) \
    EIGHT(DO, 014) EIGHT(DO, 015) EIGHT(DO, 016) EIGHT(DO, 017)
#define DEFINE_HOOKS(index) \
    static Py_hash_t hash_##index(PyObject *key) { return hook_hash(key, real_hashes[index]); } \
    static PyObject *compare_##index(PyObject *left, PyObject *right, int comparison) { \
        return hook_compare(left, right, comparison, real_comparisons[index]); \
    }
#define NAME_HASH(index) hash_##index,
#define NAME_COMPARISON(index) compare_##index,
EACH_INDEX(DEFINE_HOOKS)
static const hashfunc hash_hooks[MAX_WRAPPED] = {EACH_INDEX(NAME_HASH)};
static const richcmpfunc comparison_hooks[MAX_WRAPPED] = {EACH_INDEX(NAME_COMPARISON)};
// clang-format on

/* Objects that hash by identity never collide, and strs and bytes do so only by chance. */
void lookup_hooks_watch(PyTypeObject *type) {
    hashfunc hash = type->tp_hash;
    richcmpfunc compare = type->tp_richcompare;
    if (hash == NULL || compare == NULL || hash == PyObject_HashNotImplemented ||
        hash == PyBaseObject_Type.tp_hash || type == &PyUnicode_Type || type == &PyBytes_Type)
        return;
    for (int i = 0; i < MAX_WRAPPED && type->tp_hash != hash_hooks[i]; i++) {
        if (real_hashes[i] == NULL || real_hashes[i] == hash) {
            real_hashes[i] = hash;
            type->tp_hash = hash_hooks[i];
            break;
        }
    }
    for (int i = 0; i < MAX_WRAPPED && type->tp_richcompare != comparison_hooks[i]; i++) {
        if (real_comparisons[i] == NULL || real_comparisons[i] == compare) {
            real_comparisons[i] = compare;
            type->tp_richcompare = comparison_hooks[i];
            break;
        }
    }
}
#endif
