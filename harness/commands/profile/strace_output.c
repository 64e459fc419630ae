/* A line is a thread's id and a call. One that another thread interrupts goes on in a later line,
 * which opens with "<...", and so counts once. */
#include "strace_output.h"

#include <string.h>

const char *const memory_calls[] = {"mmap", "munmap", "madvise", "mremap", "mprotect", "brk", NULL};

static bool is_call(const char *call, const char *name) {
    return g_str_has_prefix(call, name) && call[strlen(name)] == '(';
}

bool strace_count_calls(const char *log, guint64 counts[MEMORY_CALL_COUNT]) {
    bool inside = false, entered = false;
    memset(counts, 0, MEMORY_CALL_COUNT * sizeof *counts);
    g_autofree char *copy = g_strdup(log);
    for (char *rest = copy; rest != NULL;) {
        const char *call = strsep(&rest, "\n");
        call += strspn(call, "0123456789 ");
        if (is_call(call, "write") && strstr(call, ", \"enable\\n\", ") != NULL)
            inside = entered = true;
        else if (is_call(call, "write") && strstr(call, ", \"disable\\n\", ") != NULL)
            inside = false;
        for (size_t i = 0; inside && i < MEMORY_CALL_COUNT; i++)
            counts[i] += is_call(call, memory_calls[i]);
    }
    return entered;
}
