/* CPython's internals, and all that differs between the releases that we run inside: 3.12 to 3.15,
 * with the GIL or free-threaded. No other file includes an internal header or tests a version.
 * Include it first, as it brings in Python.h. */
#pragma once

#define Py_BUILD_CORE_MODULE
#include <Python.h>

#include <stdbool.h>

#if PY_VERSION_HEX < 0x030c0000
#error "objbench needs CPython 3.12 or later"
#endif

/* What this release has. Each is 0 or 1, for `#if` or `if`. */
#ifdef Py_GIL_DISABLED
#define CPYTHON_FREE_THREADED 1
#else
#define CPYTHON_FREE_THREADED 0
#endif
#ifdef Py_DEBUG
#define CPYTHON_DEBUG 1
#else
#define CPYTHON_DEBUG 0
#endif
#if defined(WITH_PYMALLOC) && !CPYTHON_FREE_THREADED
#define CPYTHON_HAS_PYMALLOC 1
#else
#define CPYTHON_HAS_PYMALLOC 0
#endif
#ifdef WITH_MIMALLOC
#define CPYTHON_HAS_MIMALLOC 1
#else
#define CPYTHON_HAS_MIMALLOC 0
#endif
#define CPYTHON_IS_THE_CORES_RELEASE (PY_VERSION_HEX == 0x030e08f0 && !CPYTHON_FREE_THREADED)
/* PyRefTracer_SetTracer. From 3.15, a tracer that is being removed is called with no object. */
#define CPYTHON_HAS_REF_TRACER (PY_VERSION_HEX >= 0x030d0000)
#define CPYTHON_HAS_TUPLE_HASH_CACHE (PY_VERSION_HEX >= 0x030e0000)
/* Every freelist is a struct _Py_freelist, which can be switched off for good. Before 3.14 each
 * type has a list of its own making, which every full collection switches on again. */
#define CPYTHON_HAS_UNIFORM_FREELISTS (PY_VERSION_HEX >= 0x030e0000)

/* The release whose freelists and block sizes objcore and traces model. */
#define CPYTHON_IS_MODELLED (PY_MINOR_VERSION == 14 && !CPYTHON_FREE_THREADED)

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wsign-compare"
#include <pycore_ceval.h>
#include <pycore_gc.h>
#include <pycore_interp.h>
#include <pycore_long.h>
#include <pycore_pyhash.h>
#include <pycore_pymem.h>
#include <pycore_runtime.h>
#if PY_VERSION_HEX >= 0x030e0000
#include <opcode_ids.h>
#include <pycore_audit.h>
#include <pycore_interpframe_structs.h>
#else
#include <pycore_frame.h>
#endif
#if CPYTHON_FREE_THREADED
#include <pycore_tstate.h>
#endif
#pragma GCC diagnostic pop

#if PY_VERSION_HEX < 0x030d0000
#define PyThreadState_GetUnchecked _PyThreadState_UncheckedGet
typedef _PyCFunctionFastWithKeywords PyCFunctionFastWithKeywords;
#endif

/* The interpreter */

/* For code that is not compiled for each interpreter. `version` is as in Py_Version. */
static inline bool cpython_is_supported(unsigned long version) {
    return version >= 0x030c0000 && version < 0x03100000;
}

/* As PYTHONMALLOC spells it, or NULL once somebody has hooked the allocators. */
static inline const char *cpython_allocator_name(void) {
    return _PyMem_GetCurrentAllocatorName();
}

static inline bool cpython_gil_is_enabled(void) {
#if CPYTHON_FREE_THREADED
    return PyInterpreterState_Main()->ceval.gil->enabled != 0;
#else
    return true;
#endif
}

/* The slots of a module that needs no GIL. Without them, importing it would turn the GIL on. */
#if CPYTHON_FREE_THREADED
#define CPYTHON_MODULE_SLOTS                                                                       \
    {                                                                                              \
        {Py_mod_gil, Py_MOD_GIL_NOT_USED}, {                                                       \
            0                                                                                      \
        }                                                                                          \
    }
#else
#define CPYTHON_MODULE_SLOTS                                                                       \
    {                                                                                              \
        { 0 }                                                                                      \
    }
#endif

/* There is no call for this. The entry stays allocated, as a hook's caller follows its link. */
static inline void cpython_remove_audit_hook(Py_AuditHookFunction hook) {
    _Py_AuditHookEntry **link = &_PyRuntime.audit_hooks.head;
    while (*link != NULL && (*link)->hookCFunction != hook)
        link = &(*link)->next;
    if (*link != NULL)
        *link = (*link)->next;
}

static inline void cpython_hash_key(uint64_t key[2]) {
    key[0] = _Py_HashSecret.siphash.k0;
    key[1] = _Py_HashSecret.siphash.k1;
}

/* How often generation 0, 1 or 2 has been collected. */
static inline Py_ssize_t cpython_collections(const PyInterpreterState *interpreter,
                                             int generation) {
#if PY_VERSION_HEX >= 0x030f0000
    const struct gc_stats *all = interpreter->gc.generation_stats;
    if (generation == 0)
        return all->young.items[all->young.index].collections;
    return all->old[generation - 1].items[all->old[generation - 1].index].collections;
#else
    return interpreter->gc.generation_stats[generation].collections;
#endif
}

/* Whether the bytecode loop would now stop for a collection. */
static inline bool cpython_collection_is_due(void) {
#if PY_VERSION_HEX >= 0x030d0000
    return _Py_eval_breaker_bit_is_set(PyThreadState_GetUnchecked(), _PY_GC_SCHEDULED_BIT);
#else
    return _Py_atomic_load_relaxed(&PyThreadState_GetUnchecked()->interp->ceval.gc_scheduled);
#endif
}

static inline bool cpython_is_collecting(const PyInterpreterState *interpreter) {
    return interpreter->gc.collecting != 0;
}

/* That of the young generation, or 0 if the collector is off. The three generations come just
 * before the permanent one, under names that differ between the patches of 3.14. */
static inline int cpython_gc_threshold(const PyInterpreterState *interpreter) {
    const char *permanent =
        (const char *)&interpreter->gc + offsetof(struct _gc_runtime_state, permanent_generation);
    return interpreter->gc.enabled ? ((const struct gc_generation *)permanent - 3)->threshold : 0;
}

static inline bool cpython_runs_a_command(const PyInterpreterState *interpreter) {
    return interpreter->config.run_command != NULL;
}

static inline bool cpython_is_finalizing(void) {
    return *(const void *const *)&_PyRuntime._finalizing != NULL;
}

#if CPYTHON_HAS_REF_TRACER
static inline PyRefTracer cpython_ref_tracer(void) {
    return _PyRuntime.ref_tracer.tracer_func;
}
#endif

/* NULL until start-up has found it. */
static inline const wchar_t *cpython_stdlib_folder(const PyInterpreterState *interpreter) {
    return interpreter->config.stdlib_dir;
}

/* Frames. A thread may read its own without the GIL. */

typedef struct _PyInterpreterFrame cpython_frame;

/* The innermost, or NULL. */
static inline const cpython_frame *cpython_current_frame(const PyThreadState *thread) {
#if PY_VERSION_HEX >= 0x030d0000
    return thread->current_frame;
#else
    return thread->cframe->current_frame;
#endif
}

static inline const cpython_frame *cpython_calling_frame(const cpython_frame *frame) {
    return frame->previous;
}

/* Whether all that this function calls goes to load a module: for `import`, or for `-m`. */
static inline bool cpython_code_loads_modules(const PyCodeObject *code) {
    return (PyUnicode_CompareWithASCIIString(code->co_name, "_find_and_load") == 0 &&
            PyUnicode_CompareWithASCIIString(code->co_filename, "<frozen importlib._bootstrap>") ==
                0) ||
           (PyUnicode_CompareWithASCIIString(code->co_name, "_get_module_details") == 0 &&
            PyUnicode_CompareWithASCIIString(code->co_filename, "<frozen runpy>") == 0);
}

/* NULL for the frames that mark a call from C. */
static inline PyCodeObject *cpython_frame_code(const cpython_frame *frame) {
#if PY_VERSION_HEX >= 0x030e0000
    /* The low bits of a stack reference are its tag. */
    return frame->owner >= FRAME_OWNED_BY_INTERPRETER
               ? NULL
               : (PyCodeObject *)(frame->f_executable.bits & ~(uintptr_t)3);
#elif PY_VERSION_HEX >= 0x030d0000
    return frame->owner == FRAME_OWNED_BY_CSTACK ? NULL : (PyCodeObject *)frame->f_executable;
#else
    return frame->owner == FRAME_OWNED_BY_CSTACK ? NULL : frame->f_code;
#endif
}

/* Instructions are two bytes each, and Py_SIZE(code) of them start here. */
static inline const char *cpython_code_instructions(const PyCodeObject *code) {
    return code->co_code_adaptive;
}

static inline const char *cpython_frame_instruction(const cpython_frame *frame) {
#if PY_VERSION_HEX >= 0x030d0000
    return (const char *)frame->instr_ptr;
#else
    return (const char *)frame->prev_instr;
#endif
}

/* False while it is being set up, and for the interpreter's own helper code. Tracebacks skip those.
 */
static inline bool cpython_frame_has_begun(const cpython_frame *frame, const PyCodeObject *code) {
    return cpython_frame_instruction(frame) >=
               cpython_code_instructions(code) + (ptrdiff_t)2 * code->_co_firsttraceable ||
           frame->owner == FRAME_OWNED_BY_GENERATOR;
}

/* A mark that lasts as long as a call does. It is kept in a byte that every new frame clears, and
 * that only the incremental collector of the first 3.14 releases reads. Where there is no such
 * byte, and on a generator's frame, which outlasts its caller, a mark does not stick. */
#if PY_VERSION_HEX >= 0x030e0700 && !CPYTHON_DEBUG
enum { CPYTHON_FRAME_MARK = 2 };

static inline bool cpython_frame_is_marked(const cpython_frame *frame) {
    return frame->visited == CPYTHON_FRAME_MARK && frame->owner == FRAME_OWNED_BY_THREAD;
}

static inline bool cpython_frame_mark(const cpython_frame *frame) {
    if (frame->owner == FRAME_OWNED_BY_THREAD)
        ((cpython_frame *)frame)->visited = CPYTHON_FRAME_MARK;
    return frame->owner == FRAME_OWNED_BY_THREAD;
}
#define CPYTHON_HAS_FRAME_MARKS 1
#else
static inline bool cpython_frame_is_marked(const cpython_frame *frame) {
    (void)frame;
    return false;
}

static inline bool cpython_frame_mark(const cpython_frame *frame) {
    (void)frame;
    return false;
}
#define CPYTHON_HAS_FRAME_MARKS 0
#endif

/* The set that the running instruction adds `key` to or looks it up in, where that uses none of the
 * set's slots. NULL for any other instruction, and in releases that are not modelled. */
static inline PyObject *cpython_set_of_instruction(const PyObject *key, bool *adds) {
    *adds = false;
#if CPYTHON_IS_MODELLED
    const cpython_frame *frame = cpython_current_frame(PyThreadState_Get());
    if (frame == NULL || cpython_frame_code(frame) == NULL)
        return NULL;
    _Py_CODEUNIT instruction = *frame->instr_ptr;
    *adds = instruction.op.code == SET_ADD;
    if (!*adds && instruction.op.code != CONTAINS_OP_SET)
        return NULL;
    uintptr_t operand = frame->stackpointer[*adds ? -1 : -2].bits & ~(uintptr_t)3;
    uintptr_t set = frame->stackpointer[*adds ? -1 - instruction.op.arg : -1].bits & ~(uintptr_t)3;
    return operand == (uintptr_t)key ? (PyObject *)set : NULL;
#else
    (void)key;
    return NULL;
#endif
}

/* Objects */

/* The block that holds an object: the collector's header and the managed dict come before it. */
static inline const void *cpython_block_of(PyObject *object) {
    unsigned long flags = Py_TYPE(object)->tp_flags;
    bool has_header = !CPYTHON_FREE_THREADED && (flags & Py_TPFLAGS_HAVE_GC);
    return (char *)object - (has_header ? sizeof(PyGC_Head) : 0) -
           (flags & Py_TPFLAGS_PREHEADER ? 2 * sizeof(PyObject *) : 0);
}

#if !CPYTHON_FREE_THREADED
/* Whether the running collection has found it dead, and is not yet done with it. */
static inline bool cpython_awaits_clearing(PyObject *object) {
    return PyObject_IS_GC(object) &&
           (((PyGC_Head *)object - 1)->_gc_prev & _PyGC_PREV_MASK_COLLECTING);
}
#else
static inline bool cpython_awaits_clearing(PyObject *object) {
    (void)object;
    return false;
}
#endif

static inline size_t cpython_int_digit_count(PyObject *integer) {
    return ((PyLongObject *)integer)->long_value.lv_tag >> _PyLong_NON_SIZE_BITS;
}

static inline bool cpython_int_is_negative(PyObject *integer) {
    return (((PyLongObject *)integer)->long_value.lv_tag & _PyLong_SIGN_MASK) == 2;
}

static inline const digit *cpython_int_digits(PyObject *integer) {
    return ((PyLongObject *)integer)->long_value.ob_digit;
}

static inline bool cpython_str_has_hash(PyObject *text) {
    return ((PyASCIIObject *)text)->hash != -1;
}

static inline void cpython_str_forget_hash(PyObject *text) {
    ((PyASCIIObject *)text)->hash = -1;
}

/* The field is deprecated, and nothing public replaces it. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
static inline void cpython_bytes_forget_hash(PyObject *bytes) {
    ((PyBytesObject *)bytes)->ob_shash = -1;
}
#pragma GCC diagnostic pop

static inline void cpython_frozenset_forget_hash(PyObject *set) {
    ((PySetObject *)set)->hash = -1;
}

static inline bool cpython_frozenset_has_hash(PyObject *set) {
    return ((PySetObject *)set)->hash != -1;
}

/* Borrows the first key in a slot from `*slot` on, and steps past it. NULL after the last. */
static inline PyObject *cpython_set_next_key(PyObject *object, Py_ssize_t *slot) {
    const PySetObject *set = (PySetObject *)object;
    while (*slot <= set->mask) {
        const setentry *entry = &set->table[(*slot)++];
        if (entry->key != NULL && entry->hash != -1)
            return entry->key;
    }
    return NULL;
}

/* A new reference, or NULL. The digits have 30 bits each, the lowest first. */
static inline PyObject *cpython_int_from_digits(bool negative, const uint32_t *digits,
                                                size_t count) {
    _Static_assert(PYLONG_BITS_IN_DIGIT == 30, "the digits are copied as they are");
#if PY_VERSION_HEX >= 0x030e0000
    void *room;
    PyLongWriter *writer = PyLongWriter_Create(negative, (Py_ssize_t)count, &room);
    if (writer == NULL)
        return NULL;
    memcpy(room, digits, count * sizeof *digits);
    return PyLongWriter_Finish(writer);
#else
    while (count > 0 && digits[count - 1] == 0)
        count--;
    if (count <= 1)
        return PyLong_FromLong(count == 0 ? 0 : negative ? -(long)*digits : (long)*digits);
    return (PyObject *)_PyLong_FromDigits(negative, (Py_ssize_t)count, (digit *)digits);
#endif
}

static inline bool cpython_tuple_has_hash(PyObject *tuple) {
#if CPYTHON_HAS_TUPLE_HASH_CACHE
    return ((PyTupleObject *)tuple)->ob_hash != -1;
#else
    (void)tuple;
    return false;
#endif
}

static inline void cpython_tuple_forget_hash(PyObject *tuple) {
#if CPYTHON_HAS_TUPLE_HASH_CACHE
    ((PyTupleObject *)tuple)->ob_hash = -1;
#else
    (void)tuple;
#endif
}

/* Freelists. They belong to the main interpreter, or when free-threaded to the calling thread. */

#if CPYTHON_HAS_UNIFORM_FREELISTS
static inline struct _Py_freelists *cpython_freelists(void) {
#if CPYTHON_FREE_THREADED
    return &((_PyThreadStateImpl *)PyThreadState_Get())->freelists;
#else
    return &PyInterpreterState_Main()->object_state.freelists;
#endif
}
#endif

#if CPYTHON_IS_MODELLED
typedef struct _Py_freelist cpython_freelist;
/* The longest list of blocks that are not objects. */
enum { CPYTHON_LONGEST_PLAIN_FREELIST = Py_dictkeys_MAXFREELIST };
_Static_assert(Py_unicode_writers_MAXFREELIST <= Py_dictkeys_MAXFREELIST, "it is not the longest");

/* By the name that a trace gives it, such as "tuple.3". NULL if CPython has no such list. */
static inline const cpython_freelist *cpython_freelist_named(const char *name) {
    const struct _Py_freelists *all = cpython_freelists();
    const struct {
        const char *name;
        const cpython_freelist *list;
    } lists[] = {{"int", &all->ints},
                 {"float", &all->floats},
                 {"list", &all->lists},
                 {"list_iter", &all->list_iters},
                 {"tuple_iter", &all->tuple_iters},
                 {"dict", &all->dicts},
                 {"dict_keys", &all->dictkeys},
                 {"slice", &all->slices},
                 {"range", &all->ranges},
                 {"range_iter", &all->range_iters},
                 {"context", &all->contexts},
                 {"async_gen_value", &all->async_gens},
                 {"async_gen_send", &all->async_gen_asends},
                 {"future_iter", &all->futureiters},
                 {"str_writer", &all->unicode_writers},
                 {"builtin_function", &all->pycfunctionobject},
                 {"builtin_method", &all->pycmethodobject},
                 {"method", &all->pymethodobjects}};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        if (strcmp(name, lists[i].name) == 0)
            return lists[i].list;
    return strncmp(name, "tuple.", 6) == 0 ? &all->tuples[strtol(name + 6, NULL, 10) - 1] : NULL;
}

/* -1 if it is switched off. */
static inline Py_ssize_t cpython_freelist_length(const cpython_freelist *list) {
    return list->size;
}

/* The block that was pushed last, and the one pushed before a given block. NULL if none. */
static inline void *cpython_freelist_top(const cpython_freelist *list) {
    return list->freelist;
}

static inline void *cpython_freelist_beneath(void *block) {
    return *(void **)block;
}
#endif

/* Empties them and keeps them off for good. False, with nothing done, before 3.14. */
static inline bool cpython_disable_freelists(void) {
#if CPYTHON_HAS_UNIFORM_FREELISTS
    struct _Py_freelist *lists = (struct _Py_freelist *)cpython_freelists();
    size_t count = sizeof(struct _Py_freelists) / sizeof *lists;
    bool empty = true;
    for (size_t i = 0; i < count; i++)
        empty &= lists[i].size <= 0;
    /* Only a full collection empties the lists, and a size of -1 is CPython's own mark for off. */
    if (!empty)
        PyGC_Collect();
    for (size_t i = 0; i < count; i++)
        lists[i].size = -1;
#endif
    return CPYTHON_HAS_UNIFORM_FREELISTS;
}

/* A float that goes to a freelist shows in that list's size. */
static inline bool cpython_freelists_in_use(void) {
    Py_XDECREF(PyFloat_FromDouble(0.5));
#if CPYTHON_HAS_UNIFORM_FREELISTS
    return cpython_freelists()->floats.size > 0;
#elif PY_VERSION_HEX < 0x030d0000 && PyFloat_MAXFREELIST > 0
    return PyInterpreterState_Main()->float_state.numfree > 0;
#elif defined(WITH_FREELISTS) && CPYTHON_FREE_THREADED
    return ((_PyThreadStateImpl *)PyThreadState_Get())->freelists.floats.numfree > 0;
#elif defined(WITH_FREELISTS)
    return PyInterpreterState_Main()->object_state.freelists.floats.numfree > 0;
#else
    return false;
#endif
}
