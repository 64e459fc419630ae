/* The machine's operations on the real interpreter, and the module that oracle.py runs them with.
 * No bytecode runs during an episode, and arguments are made beforehand, so the freelists, the
 * collector and the allocator see the operations alone. */
#define Py_BUILD_CORE_MODULE
#include <Python.h>
#include <pycore_ceval.h>
#include <pycore_dict.h>
#include <pycore_interp.h>
#include <pycore_long.h>
#include <pycore_tuple.h>

#include "ledger.h"
#include "machine.h"
#include "model.h"

enum { MAX_INDEX = 300 };

typedef struct {
    PyObject ob_base;
    Py_hash_t hash;
    trap_action action;
} trap;

static const PyMemAllocatorDomain domains[] = {PYMEM_DOMAIN_MEM, PYMEM_DOMAIN_OBJ};
static PyMemAllocatorEx real_allocators[2];
static void *const *victim_register;
static PyObject *subtuple_type, *gc_module, *getsizeof, *reused_slice, *reused_arguments,
    *gc_callbacks, *from_keys;
static PyObject *method_names[OPERATION_COUNT], *indices[2 * MAX_INDEX + 1], *far_indices[2];

/* Wording an exception can run a collection that the exception's own objects set off. The message
 * is allocated first, so each allocation puts a scheduled collection off until model_poll. */
static bool collection_put_off;

static void put_collection_off(void) {
    PyThreadState *thread = PyThreadState_Get();
    collection_put_off |= _Py_eval_breaker_bit_is_set(thread, _PY_GC_SCHEDULED_BIT);
    _Py_unset_eval_breaker_bit(thread, _PY_GC_SCHEDULED_BIT);
}

static void *noted_malloc(void *ctx, size_t size) {
    put_collection_off();
    PyMemAllocatorEx *real = ctx;
    void *block = real->malloc(real->ctx, size);
    ledger_note(NULL, block, size);
    return block;
}

static void *noted_calloc(void *ctx, size_t count, size_t size) {
    PyMemAllocatorEx *real = ctx;
    void *block = real->calloc(real->ctx, count, size);
    ledger_note(NULL, block, count * size);
    return block;
}

static void *noted_realloc(void *ctx, void *old, size_t size) {
    PyMemAllocatorEx *real = ctx;
    void *block = real->realloc(real->ctx, old, size);
    ledger_note(old, block, size);
    return block;
}

static void noted_free(void *ctx, void *block) {
    PyMemAllocatorEx *real = ctx;
    ledger_note(block, NULL, 0);
    real->free(real->ctx, block);
}

static Py_hash_t trap_hash(PyObject *self) {
    return ((trap *)self)->hash;
}

static PyObject *trap_compare(PyObject *self, PyObject *other, int op) {
    (void)other;
    trap_action action = ((trap *)self)->action;
    PyObject *victim = *victim_register;
    if (action == TRAP_FAILS)
        return PyErr_Format(PyExc_ValueError, "trap");
    if (action == TRAP_CLEARS && PySet_CheckExact(victim))
        PySet_Clear(victim);
    if (action == TRAP_POPS && PySet_CheckExact(victim) && PySet_GET_SIZE(victim) > 0)
        Py_DECREF(PySet_Pop(victim));
    if (action == TRAP_CLEARS && PyDict_CheckExact(victim))
        PyDict_Clear(victim);
    if (action == TRAP_POPS && PyDict_CheckExact(victim) && PyDict_GET_SIZE(victim) > 0)
        Py_DECREF(PyObject_CallMethodNoArgs(victim, method_names[OP_DICT_POP_ITEM]));
    if (action == TRAP_STORES && PyDict_CheckExact(victim))
        PyDict_SetItem(victim, indices[MAX_INDEX + stored_by_trap(PyDict_GET_SIZE(victim))],
                       Py_None);
    return PyBool_FromLong(op == (action == TRAP_EQUALS_ALL ? Py_EQ : Py_NE));
}

static PyObject *trap_repr(PyObject *self) {
    (void)self;
    return PyUnicode_FromString("trap");
}

static PyTypeObject trap_type = {.tp_name = "trap",
                                 .tp_basicsize = sizeof(trap),
                                 .tp_hash = trap_hash,
                                 .tp_richcompare = trap_compare,
                                 .tp_repr = trap_repr};

static struct gc_generation *generations(void) {
    return PyInterpreterState_Get()->gc.generations;
}

static void set_thresholds(const int64_t *thresholds) {
    for (int i = 0; i < NUM_GENERATIONS; i++)
        generations()[i].threshold = (int)thresholds[i];
}

/* Borrowed. Beyond MAX_INDEX, only the sign matters. */
static PyObject *index_object(int64_t index) {
    if (index == NUMBER_OMITTED)
        return Py_None;
    return llabs(index) <= MAX_INDEX ? indices[index + MAX_INDEX] : far_indices[index > 0];
}

static PyObject *call_method(operation op, size_t count, PyObject *const *arguments) {
    return PyObject_VectorcallMethod(method_names[op], arguments, count, NULL);
}

static PyObject *collect(int64_t generation) {
    return call_method(OP_GC_COLLECT, 2, (PyObject *[]){gc_module, index_object(generation)});
}

void model_settle(void) {
    bool enabled = PyGC_Enable();
    PyGC_Collect();
    if (!enabled)
        PyGC_Disable();
}

/* The hash seed is the process's own. */
void model_open(uint32_t hash_seed, void *const *victim) {
    (void)hash_seed;
    victim_register = victim;
    /* Hides the interpreter's own objects from the collector. */
    Py_DECREF(PyObject_CallMethod(gc_module, "freeze", NULL));
    /* Even an empty list of callbacks costs each collection two strings. */
    gc_callbacks = g_steal_pointer(&PyInterpreterState_Get()->gc.callbacks);
    PyGC_Enable();
    set_thresholds((int64_t[]){2000, 10, 10});
    model_settle();
    model_poll();
    for (int i = 0; i < 2; i++) {
        PyMem_GetAllocator(domains[i], &real_allocators[i]);
        PyMem_SetAllocator(domains[i],
                           &(PyMemAllocatorEx){&real_allocators[i], noted_malloc, noted_calloc,
                                               noted_realloc, noted_free});
    }
}

void model_close(void) {
    model_settle();
    PyInterpreterState_Get()->gc.callbacks = gc_callbacks;
    for (int i = 0; i < 2; i++)
        PyMem_SetAllocator(domains[i], &real_allocators[i]);
}

void model_release(void *object) {
    Py_DECREF(object);
}

kind model_kind(const void *object) {
    const PyTypeObject *const types[KIND_COUNT] = {Py_TYPE(Py_None),
                                                   &PyBool_Type,
                                                   &PyLong_Type,
                                                   &PyFloat_Type,
                                                   &PyUnicode_Type,
                                                   &PyBytes_Type,
                                                   &trap_type,
                                                   &PyTuple_Type,
                                                   (PyTypeObject *)subtuple_type,
                                                   &PyList_Type,
                                                   &PySet_Type,
                                                   &PyFrozenSet_Type,
                                                   &PyDict_Type,
                                                   &PyDictKeys_Type,
                                                   &PyDictItems_Type,
                                                   &PyDictValues_Type,
                                                   &PyTupleIter_Type,
                                                   &PyListIter_Type,
                                                   &PySetIter_Type,
                                                   &PyDictIterKey_Type,
                                                   &PyDictIterValue_Type,
                                                   &PyDictIterItem_Type,
                                                   &PyDictRevIterKey_Type,
                                                   &PyDictRevIterValue_Type,
                                                   &PyDictRevIterItem_Type};
    kind found = 0;
    while (types[found] != ((const PyObject *)object)->ob_type)
        found++;
    return found;
}

heap_state model_heap(void) {
    const struct _Py_freelists *lists = &PyInterpreterState_Get()->object_state.freelists;
    heap_state heap = {.ints = lists->ints.size,
                       .floats = lists->floats.size,
                       .lists = lists->lists.size,
                       .dicts = lists->dicts.size,
                       .dict_tables = lists->dictkeys.size,
                       .tuple_iterators = lists->tuple_iters.size,
                       .list_iterators = lists->list_iters.size};
    for (int i = 0; i < TUPLE_FREELISTS; i++)
        heap.tuples[i] = lists->tuples[i].size;
    for (int i = 0; i < NUM_GENERATIONS; i++) {
        heap.collector_counts[i] = generations()[i].count;
        heap.generations[i] = &generations()[i].head;
    }
    return heap;
}

void model_poll(void) {
    if (collection_put_off)
        _Py_set_eval_breaker_bit(PyThreadState_Get(), _PY_GC_SCHEDULED_BIT);
    collection_put_off = false;
    PyErr_CheckSignals();
}

static PyObject *make_trap(const int64_t *numbers) {
    trap *key = PyObject_New(trap, &trap_type);
    key->hash = numbers[0];
    key->action = (trap_action)numbers[1];
    return &key->ob_base;
}

static PyObject *from_digits(const instruction *step) {
    void *digits;
    PyLongWriter *writer = PyLongWriter_Create(step->numbers[0] != 0, step->size / 4, &digits);
    memcpy(digits, step->data, step->size);
    return PyLongWriter_Finish(writer);
}

/* As int(bytes), which also refuses a NUL in the text. */
static PyObject *from_text(const instruction *step) {
    if (strlen(step->data) != step->size)
        return PyObject_CallFunction((PyObject *)&PyLong_Type, "y#", step->data,
                                     (Py_ssize_t)step->size);
    return PyLong_FromString(step->data, NULL, 10);
}

static PyObject *fill(PyObject *sequence, PyObject *const *items) {
    for (Py_ssize_t i = 0; i < Py_SIZE(sequence); i++)
        PySequence_Fast_ITEMS(sequence)[i] = Py_NewRef(items[i]);
    return sequence;
}

static PyObject *slice(PyObject *tuple, const int64_t *numbers) {
    PySliceObject *bounds = (PySliceObject *)reused_slice;
    Py_SETREF(bounds->start, Py_NewRef(index_object(numbers[0])));
    Py_SETREF(bounds->stop, Py_NewRef(index_object(numbers[1])));
    Py_SETREF(bounds->step, Py_NewRef(index_object(numbers[2])));
    return PyObject_GetItem(tuple, reused_slice);
}

/* A subclass has no vectorcall, so calling it would make a tuple of arguments. */
static PyObject *new_subtuple(PyObject *iterable) {
    PyTuple_SET_ITEM(reused_arguments, 0, iterable);
    PyObject *made = PyTuple_Type.tp_new((PyTypeObject *)subtuple_type, reused_arguments, NULL);
    PyTuple_SET_ITEM(reused_arguments, 0, Py_None);
    return made;
}

/* For the operations that give an object, or are methods of the same name. */
static PyObject *evaluate(const instruction *step, PyObject *const *operands) {
    PyObject *a = step->operands[0], *b = step->operands[1];
    const int64_t *n = step->numbers;
    Py_ssize_t count = step->operand_count, size = step->size;
    switch (step->op) {
    case OP_CONSTANT:
        return n[0] == NUMBER_OMITTED ? Py_None : PyBool_FromLong(n[0]);
    case OP_MOVE:
        return Py_NewRef(a);
    case OP_COMPARE:
        return PyObject_RichCompare(a, b, (int)n[0]);
    case OP_REPR:
        return PyObject_Repr(a);
    case OP_SIZEOF:
        return PyObject_CallOneArg(getsizeof, a);
    case OP_ITER:
        return PyObject_GetIter(a);
    case OP_NEXT:
        return PyIter_Next(a);
    case OP_TRAP:
        return make_trap(n);

    case OP_INT_FROM_I64:
        return PyLong_FromLong(n[0]);
    case OP_INT_FROM_U64:
        return PyLong_FromUnsignedLong((uint64_t)n[0]);
    case OP_INT_FROM_TEXT:
        return from_text(step);
    case OP_INT_FROM_DIGITS:
        return from_digits(step);
    case OP_INT_ADD:
        return PyNumber_Add(a, b);
    case OP_INT_SUBTRACT:
        return PyNumber_Subtract(a, b);
    case OP_INT_MULTIPLY:
        return PyNumber_Multiply(a, b);
    case OP_INT_DIVMOD:
        return PyNumber_Divmod(a, b);
    case OP_INT_NEGATE:
        return PyNumber_Negative(a);
    case OP_INT_COPY:
        return _PyLong_Copy((PyLongObject *)a);
    case OP_FLOAT_FROM_BITS:
        return PyFloat_FromDouble(double_from_bits(n[0]));
    case OP_STR_FROM_UNITS:
        return PyUnicode_FromKindAndData((int)n[0], step->data, size / n[0]);
    case OP_STR_FROM_UTF8:
        return PyUnicode_FromStringAndSize(step->data, size);
    case OP_BYTES_NEW:
        return PyBytes_FromStringAndSize(step->data, size);

    case OP_TUPLE_PACK:
        return _PyTuple_FromArray(operands, count);
    case OP_TUPLE_NEW:
        return fill(PyTuple_New(count), operands);
    case OP_TUPLE_CALL:
        return PyObject_CallOneArg((PyObject *)&PyTuple_Type, a);
    case OP_TUPLE_SUBTYPE:
        return new_subtuple(a);
    case OP_TUPLE_GET:
    case OP_LIST_GET:
        return PyObject_GetItem(a, index_object(n[0]));
    case OP_TUPLE_SLICE:
        return slice(a, n);
    case OP_TUPLE_GET_SLICE:
        return PyTuple_GetSlice(a, n[0], n[1]);
    case OP_TUPLE_CONCAT:
        return PySequence_Concat(a, b);
    case OP_TUPLE_REPEAT:
        return PySequence_Repeat(a, n[0]);
    case OP_TUPLE_INDEX:
        return call_method(step->op, 4,
                           (PyObject *[]){a, b, index_object(n[0]), index_object(n[1])});

    case OP_LIST_NEW:
        return fill(PyList_New(count), operands);
    case OP_LIST_POP:
        return call_method(step->op, 2, (PyObject *[]){a, index_object(n[0])});
    case OP_SET_NEW:
        return PySet_New(a);
    case OP_FROZENSET_NEW:
        return PyObject_CallOneArg((PyObject *)&PyFrozenSet_Type, a);

    case OP_DICT_NEW:
        return PyDict_New();
    case OP_DICT_PRESIZED:
        return _PyDict_NewPresized(n[0]);
    case OP_DICT_DISPLAY:
        return _PyDict_FromItems(operands, 2, operands + 1, 2, count / 2);
    case OP_DICT_CALL:
        return PyObject_CallOneArg((PyObject *)&PyDict_Type, a);
    case OP_DICT_FROM_KEYS:
        return PyObject_Vectorcall(from_keys, operands, 2, NULL);
    /* The method would make a tuple of its arguments. */
    case OP_DICT_UPDATE:
        return PyNumber_InPlaceOr(a, b);
    case OP_DICT_UNION:
    case OP_VIEW_UNION:
        return PyNumber_Or(a, b);
    case OP_VIEW_INTERSECTION:
        return PyNumber_And(a, b);
    case OP_VIEW_DIFFERENCE:
        return PyNumber_Subtract(a, b);
    case OP_VIEW_SYMMETRIC_DIFFERENCE:
        return PyNumber_Xor(a, b);
    case OP_GC_COLLECT:
        return collect(n[0]);
    default:
        return call_method(step->op, count, operands);
    }
}

/* A bit for each key for which `action` gave 1. */
static int64_t for_each_key(PyObject *set, PyObject *keys, int (*action)(PyObject *, PyObject *)) {
    int64_t bits = 0;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(keys) && !PyErr_Occurred(); i++) {
        if (action(set, PyTuple_GET_ITEM(keys, i)) == 1)
            bits |= INT64_C(1) << i;
    }
    return bits;
}

static int64_t execute(const instruction *step, outcome *result) {
    PyObject *a = step->operands[0], *b = step->operands[1], *operands[MAX_OPERANDS];
    switch (step->op) {
    case OP_HASH:
        return PyObject_Hash(a);
    case OP_INT_TO_I64:
        return PyLong_AsLong(a);
    case OP_INT_TO_U64:
        return (int64_t)PyLong_AsUnsignedLong(a);
    case OP_INT_SHAPE:
        return 4 * (PyLong_IsPositive(a) - PyLong_IsNegative(a)) +
               2 * _PyLong_IsCompact((PyLongObject *)a) +
               _PyLong_IsNonNegativeCompact((PyLongObject *)a);
    case OP_TUPLE_CONTAINS:
    case OP_SET_CONTAINS:
    case OP_DICT_CONTAINS:
    case OP_VIEW_CONTAINS:
        return PySequence_Contains(a, b);
    case OP_DICT_SET:
        return PyDict_SetItem(a, b, step->operands[2]);
    case OP_DICT_DELETE:
        return PyDict_DelItem(a, b);
    case OP_DICT_MERGE:
        return PyDict_Merge(a, b, (int)step->numbers[0]);
    case OP_VIEW_LENGTH:
        return PyObject_Length(a);
    case OP_LIST_APPEND:
        return PyList_Append(a, b);
    case OP_LIST_SET:
        return PySequence_SetItem(a, step->numbers[0], b);
    case OP_SET_ADD_BATCH:
        return for_each_key(a, b, PySet_Add);
    case OP_SET_CONTAINS_BATCH:
        return for_each_key(a, b, PySequence_Contains);
    case OP_GC_THRESHOLDS:
        set_thresholds(step->numbers);
        return 0;
    case OP_GC_ENABLE:
        return step->numbers[0] ? PyGC_Enable() : PyGC_Disable();
    default:
        break;
    }
    memcpy(operands, step->operands, sizeof operands);
    PyObject *value = evaluate(step, operands);
    if (value == NULL || operation_forms[step->op].signature[0] == '>') {
        result->object = value;
        return 0;
    }
    if (step->op == OP_REPR)
        g_string_append(result->text, PyUnicode_AsUTF8(value));
    int64_t number = PyLong_Check(value) ? PyLong_AsLong(value) : 0;
    Py_DECREF(value);
    return number;
}

void model_execute(const instruction *step, outcome *result) {
    /* Temporaries that objcore lacks must not set off a collection. */
    bool paused = step->own_temporaries && PyGC_Disable();
    result->number = execute(step, result);
    if (PyErr_Occurred()) {
        bool bad_value = PyErr_ExceptionMatches(PyExc_ValueError);
        result->error = bad_value ? "ValueError" : ((PyTypeObject *)PyErr_Occurred())->tp_name;
        PyErr_Clear();
    }
    if (paused)
        PyGC_Enable();
}

/* run(program: bytes) -> bytes: each instruction that fitted, a tab, and what it did. */
static PyObject *run(PyObject *module, PyObject *program) {
    (void)module;
    const char *text = PyBytes_AsString(program);
    if (text == NULL)
        return NULL;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GString) transcript = g_string_new("");
    g_autoptr(GString) observation = g_string_new("");
    char **line = lines;
    machine_open(0);
    for (; *line != NULL; line++) {
        step_result result = machine_step(*line, observation);
        if (result == STEP_MALFORMED)
            break;
        if (result == STEP_DONE)
            g_string_append_printf(transcript, "%s\t%s\n", *line, observation->str);
    }
    machine_close();
    if (*line != NULL)
        return PyErr_Format(PyExc_ValueError, "malformed instruction: %s", *line);
    return PyBytes_FromStringAndSize(transcript->str, transcript->len);
}

PyMODINIT_FUNC PyInit_oracle_machine(void) {
    static PyMethodDef methods[] = {{"run", run, METH_O, NULL}, {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "oracle_machine", .m_size = -1,
                                 .m_methods = methods};
    for (int op = 0; op < OPERATION_COUNT; op++) {
        const char *name = operation_forms[op].name, *dot = strchr(name, '.');
        method_names[op] = PyUnicode_InternFromString(dot != NULL ? dot + 1 : name);
    }
    for (int i = -MAX_INDEX; i <= MAX_INDEX; i++)
        indices[i + MAX_INDEX] = PyLong_FromLong(i);
    far_indices[0] = PyLong_FromLong(-INT64_MAX);
    far_indices[1] = PyLong_FromLong(INT64_MAX);
    reused_slice = PySlice_New(NULL, NULL, NULL);
    reused_arguments = PyTuple_Pack(1, Py_None);
    from_keys = PyObject_GetAttrString((PyObject *)&PyDict_Type, "fromkeys");
    gc_module = PyImport_ImportModule("gc");
    getsizeof = PyImport_ImportModuleAttrString("sys", "getsizeof");
    subtuple_type = PyObject_CallFunction((PyObject *)&PyType_Type, "s(O){s()}", "Subtuple",
                                          &PyTuple_Type, "__slots__");
    Py_SET_REFCNT(&trap_type, 1);
    return PyErr_Occurred() || PyType_Ready(&trap_type) < 0 ? NULL : PyModule_Create(&module);
}
