#include "resources.h"

#include "errors.h"
#include "support/kernel_file.h"
#include "support/usable_cores.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

typedef struct processors {
    cpu_set_t allowed;
    guint cores;
    /* One CPU of each physical core, the one that we started on first. */
    GArray *lanes;
} processors;

static char *siblings_of(int cpu) {
    g_autofree char *path =
        g_strdup_printf("/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup_printf("%d", cpu);
}

/* The kernel started us on a CPU that was idle, which is a better guess than CPU 0. */
static gpointer find_processors(G_GNUC_UNUSED gpointer unused) {
    static processors found;
    found.cores = (guint)usable_cores();
    found.lanes = g_array_new(FALSE, FALSE, sizeof(int));
    sched_getaffinity(0, sizeof found.allowed, &found.allowed);
    g_autoptr(GHashTable) cores = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int first = sched_getcpu();
    for (int i = 0; i < CPU_SETSIZE; i++) {
        int cpu = (MAX(first, 0) + i) % CPU_SETSIZE;
        if (CPU_ISSET(cpu, &found.allowed) && g_hash_table_add(cores, siblings_of(cpu)))
            g_array_append_val(found.lanes, cpu);
    }
    return &found;
}

static const processors *our_processors(void) {
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, find_processors, NULL);
}

guint resources_cores(void) {
    return our_processors()->cores;
}

guint resources_lanes(void) {
    return CLAMP(our_processors()->lanes->len, 1, resources_cores());
}

void resources_pin(pid_t pid, guint lane) {
    const GArray *lanes = our_processors()->lanes;
    if (lanes->len == 0)
        return;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(g_array_index(lanes, int, lane % lanes->len), &one);
    sched_setaffinity(pid, sizeof one, &one);
}

void resources_unpin(pid_t pid) {
    sched_setaffinity(pid, sizeof(cpu_set_t), &our_processors()->allowed);
}

bool resources_check_open_files(GError **error) {
    enum { LEAST_FILES = 64 };
    struct rlimit files;
    return getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur >= LEAST_FILES ||
           fail_input(
               error,
               "the limit of open files is %d, and measuring takes at least %d; raise `ulimit -n`",
               (int)files.rlim_cur, LEAST_FILES);
}

/* The page cache counts as used, but gives way, so only anonymous memory is taken off. */
static double room_in_group(const char *folder, bool unified) {
    return kernel_file_number(folder, unified ? "memory.max" : "memory.limit_in_bytes", "") -
           kernel_file_number(folder, "memory.stat", unified ? "anon " : "total_rss ");
}

double resources_free_memory(void) {
    return fmin(cgroup_least("", "memory", room_in_group),
                1024 * kernel_file_number("/proc", "meminfo", "MemAvailable:"));
}

void resources_warm_free_memory(double bytes) {
    size_t size = (size_t)fmax(0, fmin(bytes, resources_free_memory() / 2));
    void *pages =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (pages != MAP_FAILED)
        munmap(pages, size);
}
