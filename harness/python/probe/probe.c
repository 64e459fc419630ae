/* The plug-in behind objbench live. It works at the two ends of a program, and unless it is asked
 * to count, leaves nothing in the program's way in between. */
#include "probe.h"

#include "attach.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

static probe_report *report;
static bool freelists_off;
static atomic_uint_fast64_t calls;
static PyCFunctionFastWithKeywords real_os_exit;

static void finish(void) {
    if (report == NULL || report->pid != getpid() || report->finished)
        return;
    report->end = process_memory_read(true);
    report->allocator_calls = calls;
    struct rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    report->subprocess_cpu_ns =
        1e9 * (double)(children.ru_utime.tv_sec + children.ru_stime.tv_sec) +
        1e3 * (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec);
    report->finished = true;
}

static PyObject *finish_and_exit(PyObject *module, PyObject *const *arguments, Py_ssize_t count,
                                 PyObject *names) {
    finish();
    return real_os_exit(module, arguments, count, names);
}

/* Some programs, mypy among them, skip their teardown with os._exit. /proc has no figures for a
 * process that has exited, so the last reading must come before that call. */
static void watch_os_exit(void) {
    const struct _inittab *entry = PyImport_Inittab;
    while (entry->name != NULL && strcmp(entry->name, "posix") != 0)
        entry++;
    if (entry->name == NULL)
        return;
    const PyModuleDef *posix = (PyModuleDef *)entry->initfunc();
    for (PyMethodDef *method = posix->m_methods; method->ml_name != NULL; method++) {
        if (strcmp(method->ml_name, "_exit") == 0 &&
            method->ml_flags == (METH_FASTCALL | METH_KEYWORDS)) {
            real_os_exit = (PyCFunctionFastWithKeywords)(void (*)(void))method->ml_meth;
            method->ml_meth = (PyCFunction)(void (*)(void))finish_and_exit;
        }
    }
}

static void start(void) {
    if (freelists_off)
        interpreter_disable_freelists();
    if (report == NULL)
        return;
    probe_gather_proof(&report->proof);
    report->start = process_memory_read(true);
    report->started = true;
    if (report->task == PROBE_PROVE)
        _exit(PROBE_PROVED_STATUS);
    watch_os_exit();
    /* For C code that calls exit. */
    atexit(finish);
    if (report->task == PROBE_COUNT)
        probe_count_calls(&calls);
}

static probe_report *claim_report(const char *path) {
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return NULL;
    probe_report *mapped = mmap(NULL, sizeof *mapped, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (mapped == MAP_FAILED)
        return NULL;
    if (mapped->interpreters++ > 0) {
        if (mapped->task == PROBE_PROVE)
            _exit(PROBE_PROVED_STATUS);
        return NULL;
    }
    mapped->pid = getpid();
    return mapped;
}

void objbench_plugin_load(void) {
    const char *path = getenv(PROBE_REPORT_VARIABLE);
    const char *freelists = getenv(PROBE_FREELISTS_VARIABLE);
    report = path != NULL ? claim_report(path) : NULL;
    freelists_off = freelists != NULL && strcmp(freelists, "off") == 0;
    unsetenv(PROBE_REPORT_VARIABLE);
    interpreter_watch(start, finish);
}
