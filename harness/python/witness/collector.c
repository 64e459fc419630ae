/* gc.callbacks announces every collection but the last three of a shutdown, so those are timed
 * between marks that the interpreter releases on either side of them. Time is the collecting
 * thread's CPU time. The few objects made here last as long as the process. */
#include "collector.h"

#include "python_calls.h"
#include "support/kernel_file.h"

#include <stdlib.h>
#include <time.h>

#define MARK_NAME "objbench_mark"

static python_object *gc, *callbacks, *callback;
static bool is_exiting, is_between_marks;
/* NULL but in the untimed run. */
static void (*survey_look)(void);
static double began_ns, writes_before;

/* Looked up once, since a program may collect thousands of times a second. */
static struct {
    int (*compare_text)(python_object *, const char *);
    python_object *(*dict_item)(python_object *, python_object *);
    long (*as_number)(python_object *);
    python_object *(*as_bool)(long);
    python_object *collected_key;
} quick;

static double thread_cpu_ns(void) {
    struct timespec time = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

/* A collection at exit that writes is closing a file, which a freeze would leave unflushed. */
static double count_writes(void) {
    static kernel_file counters;
    if (survey_look == NULL || !is_exiting)
        return 0;
    kernel_file_read(&counters, "/proc/thread-self", "io");
    return kernel_file_value(&counters, "syscw:");
}

static void begin_collection(void) {
    writes_before = count_writes();
    began_ns = thread_cpu_ns();
}

static void count_collection(long freed) {
    witness_ledger *ledger = objbench_witness_ledger();
    collector_tally *tally = is_exiting ? &ledger->gc_at_exit : &ledger->gc_running;
    /* A finaliser may fork, and the child's clock starts again. */
    double pause_ns = thread_cpu_ns() - began_ns;
    collector_tally_add(
        tally, &(collector_tally){pause_ns > 0 ? pause_ns : 0, pause_ns, 1, (double)freed});
    ledger->finalisers_wrote |= count_writes() > writes_before;
    if (survey_look != NULL)
        survey_look();
}

static python_object *on_collection(python_object *self, python_object *const *arguments,
                                    long count) {
    (void)self;
    if (count != 2 || is_between_marks)
        return quick.as_bool(0);
    if (quick.compare_text(arguments[0], "start") == 0) {
        begin_collection();
    } else {
        python_object *freed = quick.dict_item(arguments[1], quick.collected_key);
        count_collection(freed != NULL ? quick.as_number(freed) : 0);
    }
    return quick.as_bool(0);
}

/* The collections of a shutdown */

static bool has_collected;
static python_object *sys_names;

static python_object *new_mark(void (*on_release)(python_object *)) {
    return ((python_object * (*)(void *, const char *, void (*)(python_object *)))
                python("PyCapsule_New"))(&is_exiting, NULL, on_release);
}

static void leave_mark_as(python_object *dict, const char *name,
                          void (*on_release)(python_object *)) {
    python_object *mark = new_mark(on_release);
    int (*set)(python_object *, const char *, python_object *) = python("PyDict_SetItemString");
    if (mark == NULL || dict == NULL || set(dict, name, mark) != 0)
        (void)python_drop(NULL);
    (void)python_drop(mark);
}

static void leave_mark(python_object *dict, void (*on_release)(python_object *)) {
    leave_mark_as(dict, MARK_NAME, on_release);
}

static void note_collection(python_object *mark) {
    (void)mark;
    has_collected = true;
}

/* A dead cycle proves that a collection lay between two marks, whatever a release's order is. */
static void before_collection(python_object *mark) {
    (void)mark;
    is_between_marks = true;
    python_object *cycle = ((python_object * (*)(void)) python("PyDict_New"))();
    leave_mark(cycle, note_collection);
    int (*set)(python_object *, const char *, python_object *) = python("PyDict_SetItemString");
    if (cycle != NULL && set(cycle, "itself", cycle) != 0)
        (void)python_drop(NULL);
    (void)python_drop(cycle);
    has_collected = false;
    begin_collection();
}

static void after_collection(python_object *mark) {
    (void)mark;
    if (is_between_marks && has_collected)
        count_collection(0);
    is_between_marks = false;
}

static void between_collections(python_object *mark) {
    after_collection(mark);
    leave_mark(sys_names, after_collection);
    before_collection(mark);
}

static python_object *names_of(const char *module) {
    python_object *found = PYTHON_1("PyImport_AddModule", module);
    if (found == NULL)
        return NULL;
    ((void (*)(python_object *))python("Py_IncRef"))(found);
    return PYTHON_1("PyModule_GetDict", found);
}

/* CPython drops what was added to builtins, collects, empties the modules that are left from the
 * newest to sys, collects, drops its own dict, collects, and at last clears the dict of sys. */
static void mark_shutdown(void) {
    leave_mark(names_of("builtins"), before_collection);
    leave_mark(names_of(MARK_NAME), after_collection);
    leave_mark(sys_names = names_of("sys"), before_collection);
    void *interpreter = ((void *(*)(void))python("PyInterpreterState_Get"))();
    leave_mark(PYTHON_1("PyInterpreterState_GetDict", interpreter), between_collections);
}

/* Settings. Each does what its line in deployment_collector.c does. */

static bool freezes_at(const char *moment) {
    const char *wanted = getenv(WITNESS_FREEZE_VARIABLE);
    return wanted != NULL && strcmp(wanted, moment) == 0;
}

static void freeze(void) {
    objbench_witness_ledger()->has_frozen |= python_drop(PYTHON_METHOD(gc, "freeze", NULL));
}

static python_object *freeze_once(python_object *self, python_object *const *arguments,
                                  long count) {
    static bool has_run;
    (void)self;
    (void)arguments;
    (void)count;
    if (!has_run)
        freeze();
    has_run = true;
    return python_false();
}

bool collector_await_fork(testimony *told) {
    static method_definition definition = {"freeze", freeze_once, METHOD_WITH_ARRAY, NULL};
    if (gc == NULL || !freezes_at(WITNESS_FREEZE_AT_FORK))
        return false;
    python_object *(*build)(const char *, ...) = python("Py_BuildValue");
    python_object *(*call)(python_object *, python_object *, python_object *) =
        python("PyObject_Call");
    python_object *posix = PYTHON_1("PyImport_ImportModule", "posix");
    python_object *enrol =
        posix != NULL ? PYTHON_2("PyObject_GetAttrString", posix, "register_at_fork") : NULL;
    python_object *keywords =
        enrol != NULL ? build("{sN}", "before", python_function(&definition)) : NULL;
    told->will_freeze = python_drop(keywords != NULL ? call(enrol, build("()"), keywords) : NULL);
    return true;
}

static long read_threshold(void) {
    python_object *all = PYTHON_METHOD(gc, "get_threshold", NULL);
    long young = python_number(all != NULL ? PYTHON_METHOD(all, "__getitem__", "i", 0) : NULL);
    (void)python_drop(all);
    return python_number(PYTHON_METHOD(gc, "isenabled", NULL)) == 1 ? young : 0;
}

static long wanted_threshold;

static void set_threshold(python_object *mark) {
    (void)mark;
    (void)python_drop(PYTHON_METHOD(gc, "set_threshold", "l", wanted_threshold));
}

/* The line runs after site, whose collections decide when the older generations are due. site
 * defines `help` just before it imports sitecustomize. */
static void set_threshold_with_the_program(bool runs_site) {
    if (runs_site)
        leave_mark_as(names_of("builtins"), "help", set_threshold);
    else
        set_threshold(NULL);
}

void collector_start(testimony *told, bool runs_site) {
    static method_definition definition = {"objbench_time", on_collection, METHOD_WITH_ARRAY, NULL};
    survey_look = python("objbench_survey_look");
    quick.compare_text = python("PyUnicode_CompareWithASCIIString");
    quick.dict_item = python("PyDict_GetItem");
    quick.as_number = python("PyLong_AsLong");
    quick.as_bool = python("PyBool_FromLong");
    if ((quick.collected_key = PYTHON_1("PyUnicode_InternFromString", "collected")) == NULL ||
        (callback = python_function(&definition)) == NULL ||
        (gc = PYTHON_1("PyImport_ImportModule", "gc")) == NULL ||
        (callbacks = PYTHON_2("PyObject_GetAttrString", gc, "callbacks")) == NULL) {
        gc = NULL;
        (void)python_drop(NULL);
        return;
    }
    told->times_collector = python_drop(PYTHON_METHOD(callbacks, "append", "O", callback));
    const char *threshold = getenv(WITNESS_THRESHOLD_VARIABLE);
    if (threshold != NULL) {
        wanted_threshold = strtol(threshold, NULL, 10);
        set_threshold_with_the_program(runs_site);
    }
    told->first_gc_threshold = told->gc_threshold =
        threshold != NULL ? wanted_threshold : read_threshold();
    told->will_freeze = freezes_at(WITNESS_FREEZE_AT_EXIT);
}

void collector_finish(testimony *told) {
    if (gc == NULL)
        return;
    told->gc_threshold = read_threshold();
    told->times_collector &= python_number(PYTHON_METHOD(callbacks, "count", "O", callback)) == 1;
    mark_shutdown();
    is_exiting = true;
    if (freezes_at(WITNESS_FREEZE_AT_EXIT))
        freeze();
}
