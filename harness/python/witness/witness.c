/* Finds out who serves a process, and judges nothing. It needs libc alone, so it loads into any
 * program, and works only at the two ends of a process and of a collection. */
#include "witness.h"
#include "collector.h"
#include "python_calls.h"
#include "support/kernel_file.h"
#include "tuning_variables.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* More blocks than a thread's cache holds, as glibc counts cached ones as in use. */
enum { BLOCKS = 16, SMALL_BYTES = 400, LARGE_BYTES = 1200 };

static testimony told;
static char path[PATH_MAX];
static atomic_bool is_ending;
static void (*next_exit)(int), (*finish_survey)(void);
static bool needs_ledger;
/* NULL if it has no place in the file. */
static witness_ledger *ledger;

static double cpu_ns(void) {
    struct timespec time = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

witness_ledger *objbench_witness_ledger(void) {
    static witness_ledger unheard;
    return ledger != NULL ? ledger : &unheard;
}

/* Of the testimony that was just written. A child leaves its parent's mapping alone. */
static void map_ledger(int file) {
    off_t at = lseek(file, 0, SEEK_CUR) - (off_t)(sizeof told - offsetof(testimony, ledger));
    off_t skipped = at % getpagesize();
    char *pages = mmap(NULL, (size_t)skipped + sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED,
                       file, at - skipped);
    ledger = pages != MAP_FAILED ? (witness_ledger *)(pages + skipped) : NULL;
    objbench_witness_ledger()->is_kept = true;
}

/* The file is opened each time, as programs close descriptors that they do not know. */
static void testify(void) {
    int before = errno, file = open(path, O_RDWR | O_APPEND | O_CLOEXEC);
    told.cpu_ns = cpu_ns();
    if (file >= 0) {
        ssize_t written;
        while ((written = write(file, &told, sizeof told)) < 0 && errno == EINTR)
            continue;
        if (needs_ledger && written == sizeof told)
            map_ledger(file);
        needs_ledger = false;
        close(file);
    }
    errno = before;
}

/* Who provides malloc */

typedef struct link_map shared_object;

/* NULL unless this very object defines the symbol. A fixed-address executable has a stub, listed
 * as undefined, for each function whose address it takes. */
static void *own_symbol(const shared_object *object, const char *name) {
    void *handle = dlopen(*object->l_name != '\0' ? object->l_name : NULL, RTLD_LAZY | RTLD_NOLOAD);
    if (handle == NULL)
        return NULL;
    void *address = dlsym(handle, name), *owner = NULL, *entry = NULL;
    dlclose(handle);
    Dl_info info;
    if (address == NULL || !dladdr1(address, &info, &owner, RTLD_DL_LINKMAP) || owner != object)
        return NULL;
    dladdr1(address, &info, &entry, RTLD_DL_SYMENT);
    return entry != NULL && ((ElfW(Sym) *)entry)->st_shndx == SHN_UNDEF ? NULL : address;
}

/* The calls by which malloc's library tells its blocks. At most one is set. */
static struct {
    struct mallinfo2 (*glibc_usage)(void);
    int (*jemalloc_control)(const char *, void *, size_t *, void *, size_t);
    bool (*mimalloc_owns)(const void *);
    int (*tcmalloc_ownership)(const void *);
} library;

static uint64_t bytes_allocated(void) {
    uint64_t bytes = 0;
    size_t size = sizeof bytes;
    if (library.jemalloc_control != NULL)
        library.jemalloc_control("thread.allocated", &bytes, &size, NULL, 0);
    if (library.glibc_usage != NULL) {
        struct mallinfo2 usage = library.glibc_usage();
        bytes = usage.uordblks + usage.hblkhd;
    }
    return bytes;
}

static witness_blocks ask(void *(*take)(size_t), void (*give_back)(void *), size_t bytes) {
    enum { TCMALLOC_OWNED = 1 };
    void *volatile blocks[BLOCKS];
    uint64_t before = bytes_allocated();
    for (int i = 0; i < BLOCKS; i++)
        blocks[i] = take(bytes);
    uint64_t after = bytes_allocated();
    bool can_tell = true, owned = after >= before + BLOCKS * bytes / 2;
    if (library.mimalloc_owns != NULL)
        owned = library.mimalloc_owns(blocks[0]);
    else if (library.tcmalloc_ownership != NULL)
        owned = library.tcmalloc_ownership(blocks[0]) == TCMALLOC_OWNED;
    else
        can_tell = after > 0;
    for (int i = BLOCKS; i-- > 0;)
        give_back(blocks[i]);
    return !can_tell ? BLOCKS_UNKNOWN : owned ? BLOCKS_OWNED : BLOCKS_DENIED;
}

/* The loader binds a name to the first object that defines it. */
static void examine_malloc(void) {
    const shared_object *owner = _r_debug.r_map;
    while (owner != NULL && own_symbol(owner, "malloc") == NULL)
        owner = owner->l_next;
    if (owner == NULL)
        return;
    snprintf(told.malloc_library, sizeof told.malloc_library, "%s", owner->l_name);
    told.malloc_is_glibc = own_symbol(owner, "gnu_get_libc_version") != NULL;
    if (told.malloc_is_glibc) {
        library.glibc_usage = mallinfo2;
    } else {
        library.jemalloc_control = own_symbol(owner, "mallctl");
        library.mimalloc_owns = own_symbol(owner, "mi_is_in_heap_region");
        library.tcmalloc_ownership = own_symbol(owner, "MallocExtension_GetOwnership");
    }
    told.malloc_blocks = ask(malloc, free, LARGE_BYTES);
}

/* The end of a process */

static double own_pss_bytes(void) {
    static kernel_file pages;
    kernel_file_read(&pages, "/proc/self", "smaps_rollup");
    return kernel_file_bytes(&pages, "Pss:") + kernel_file_bytes(&pages, "Private_Hugetlb:");
}

/* A child of vfork shares our variables, and has another number. */
static void end(void) {
    if (*path == '\0' || told.pid != getpid() || atomic_exchange(&is_ending, true))
        return;
    if (!told.is_forked) {
        told.end = process_memory_read(false);
        told.end_pss_bytes = own_pss_bytes();
    }
    /* Only a prediction needs the heap told exactly from the rest, which takes another walk. */
    if (!told.is_forked && getenv(WITNESS_EXACT_VARIABLE) != NULL)
        told.end = process_memory_read(true);
    if (finish_survey != NULL)
        finish_survey();
    told.has_ended = true;
    testify();
}

__attribute__((destructor)) static void leave(void) {
    end();
    if (ledger != NULL && told.pid == getpid())
        ledger->last_cpu_ns = cpu_ns();
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((visibility("default"))) void _exit(int status) {
    leave();
    if (next_exit != NULL)
        next_exit(status);
    for (;;)
        syscall(SYS_exit_group, status);
}

/* CPython */

typedef struct builtin_module {
    const char *name;
    python_object *(*initialise)(void);
} builtin_module;

static python_object *(*initialise_posix)(void), *(*initialise_signal)(void);

testimony *objbench_witness_python(void) {
    if (*path == '\0' || told.runtime == RUNTIME_CPYTHON)
        return &told;
    told.runtime = RUNTIME_CPYTHON;
    const char *version = ((const char *(*)(void))python("Py_GetVersion"))();
    snprintf(told.python_version, sizeof told.python_version, "%.*s", (int)strcspn(version, " "),
             version);
    told.is_free_threaded = strstr(version, "free-threading") != NULL;
    const char *(*name_allocator)(void) = python("_PyMem_GetCurrentAllocatorName");
    const char *allocator = name_allocator != NULL ? name_allocator() : "";
    snprintf(told.object_allocator, sizeof told.object_allocator, "%s",
             allocator != NULL ? allocator : "an unknown allocator");
    told.small_blocks = ask(python("PyObject_Malloc"), python("PyObject_Free"), SMALL_BYTES);
    told.large_blocks = ask(python("PyObject_Malloc"), python("PyObject_Free"), LARGE_BYTES);
    size_t (*arenas_served)(void) = python("objbench_arenas_served");
    told.arenas_served = arenas_served != NULL ? arenas_served() : 0;
    told.start = process_memory_read(true);
    return &told;
}

static python_object *end_python(python_object *self, python_object *const *arguments, long count) {
    (void)self;
    (void)arguments;
    (void)count;
    collector_finish(&told);
    end();
    return python_false();
}

/* Registered before the program's own functions, so it runs after them. */
static void end_at_python_exit(void) {
    static method_definition definition = {"objbench_end", end_python, METHOD_WITH_ARRAY, NULL};
    python_object *function = python_function(&definition);
    python_object *module = function != NULL ? PYTHON_1("PyImport_ImportModule", "atexit") : NULL;
    (void)python_drop(module != NULL ? PYTHON_METHOD(module, "register", "O", function) : NULL);
    (void)python_drop(module);
    (void)python_drop(function);
}

static bool has_flag(const char *name) {
    python_object *flags = PYTHON_1("PySys_GetObject", "flags");
    return flags != NULL && python_number(PYTHON_2("PyObject_GetAttrString", flags, name)) > 0;
}

/* Any seed but 0 counts as randomization, so -R shows only against that one. */
static void examine_hash_seed(void) {
    told.ignores_environment = has_flag("ignore_environment");
    const char *seed = told.ignores_environment ? NULL : getenv("PYTHONHASHSEED");
    bool is_fixed = seed != NULL && *seed != '\0' &&
                    (strcmp(seed, "0") != 0 || !has_flag("hash_randomization"));
    snprintf(told.hash_seed, sizeof told.hash_seed, "%s", is_fixed ? seed : "random");
}

/* Every CPython sets up this built-in module before it reads its first file. */
static python_object *start_python(void) {
    static bool has_started;
    if (!has_started) {
        has_started = true;
        (void)objbench_witness_python();
        examine_hash_seed();
        /* Before 3.9, only the allocator is examined. */
        if (python("PyCMethod_New") != NULL) {
            end_at_python_exit();
            collector_start(&told, !has_flag("no_site"));
        }
        testify();
    }
    return initialise_posix();
}

/* And this one soon after, before site. */
static python_object *start_signals(void) {
    static bool has_started;
    if (!has_started && collector_await_fork(&told))
        testify();
    has_started = true;
    return initialise_signal();
}

static void step_in(builtin_module *modules, const char *name, python_object *(*ours)(void),
                    python_object *(**theirs)(void)) {
    for (; modules->name != NULL && *theirs == NULL; modules++) {
        if (strcmp(modules->name, name) == 0) {
            *theirs = modules->initialise;
            modules->initialise = ours;
        }
    }
}

static bool await_python(void) {
    const char *(*version)(void) = python("Py_GetVersion");
    builtin_module **modules = python("PyImport_Inittab");
    if (version == NULL || modules == NULL || *version() < '3')
        return false;
    step_in(*modules, "posix", start_python, &initialise_posix);
    step_in(*modules, "_signal", start_signals, &initialise_signal);
    return true;
}

/* The start of a process */

static void after_fork(void) {
    told.is_forked = true;
    is_ending = told.has_ended = false;
    told.parent = told.pid;
    told.pid = getpid();
    told.earlier_cpu_ns = 0;
    needs_ledger = ledger != NULL;
    ledger = NULL;
    told.start = told.end = (process_memory){0};
    told.end_pss_bytes = 0;
    testify();
}

__attribute__((constructor)) static void begin(void) {
    int before = errno;
    next_exit = dlsym(RTLD_NEXT, "_exit");
    const char *named = getenv(WITNESS_FILE_VARIABLE);
    if (named == NULL)
        return;
    snprintf(path, sizeof path, "%s", named);
    told.pid = getpid();
    told.parent = getppid();
    told.image = getauxval(AT_RANDOM);
    told.earlier_cpu_ns = cpu_ns();
    if (readlink("/proc/self/exe", told.executable, sizeof told.executable - 1) < 0)
        snprintf(told.executable, sizeof told.executable, "%s", program_invocation_name);
    for (char **entry = environ; *entry != NULL; entry++) {
        size_t used = strlen(told.tuning);
        if (variable_is_allocator_option(*entry))
            snprintf(told.tuning + used, sizeof told.tuning - used, "%s\n", *entry);
    }
    examine_malloc();
    if (python("pypy_main_startup") != NULL)
        told.runtime = RUNTIME_PYPY;
    finish_survey = python("objbench_survey_finish");
    needs_ledger = await_python() || finish_survey != NULL;
    pthread_atfork(NULL, NULL, after_fork);
    testify();
    errno = before;
}
