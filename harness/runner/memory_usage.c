#include "memory_usage.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_kib(const char *status, const char *label, double *bytes) {
    const char *line = strstr(status, label);
    if (line != NULL)
        *bytes = 1024.0 * (double)strtoull(line + strlen(label), NULL, 10);
    return line != NULL;
}

bool memory_usage_read(memory_usage *usage) {
    int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    char status[16384];
    ssize_t length = read(file, status, sizeof status - 1);
    close(file);
    status[length > 0 ? length : 0] = '\0';
    return read_kib(status, "\nVmRSS:", &usage->rss_bytes) &&
           read_kib(status, "\nVmHWM:", &usage->peak_rss_bytes);
}

__attribute__((no_sanitize("address", "thread", "undefined"))) static int
touch_segments(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size;
    (void)unused;
    size_t page = (size_t)getpagesize();
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_R))
            continue;
        const volatile char *start = (const char *)(object->dlpi_addr + segment->p_vaddr);
        for (size_t offset = 0; offset < segment->p_filesz; offset += page)
            (void)start[offset];
    }
    return 0;
}

__attribute__((noinline)) static void touch_stack(void) {
    char stack[1 << 17];
    explicit_bzero(stack, sizeof stack);
}

void memory_usage_prepare(void) {
    dl_iterate_phdr(touch_segments, NULL);
    touch_stack();
    /* Where this is refused, callers see a peak above the RSS and know not to trust it. */
    int file = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    if (file >= 0) {
        (void)!write(file, "5", 1);
        close(file);
    }
}
