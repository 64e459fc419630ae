#include "process_memory.h"

#include "support/kernel_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char text[16384];

static uint64_t written_file_bytes(void) {
    int file = open("/proc/self/smaps", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    uint64_t total = 0;
    unsigned long inode = 0;
    size_t kept = 0;
    for (ssize_t count; (count = read(file, text + kept, sizeof text - 1 - kept)) > 0;) {
        text[kept + (size_t)count] = '\0';
        char *line = text;
        for (char *end; (end = strchr(line, '\n')) != NULL; line = end + 1) {
            *end = '\0';
            unsigned long kib;
            if (sscanf(line, "%*x-%*x %*s %*x %*s %lu", &inode) != 1 && inode != 0 &&
                sscanf(line, "Anonymous: %lu", &kib) == 1)
                total += 1024 * kib;
        }
        kept = strlen(line);
        memmove(text, line, kept);
    }
    close(file);
    return total;
}

process_memory process_memory_read(bool exact) {
    static uint64_t written_bytes, file_bytes_then;
    static kernel_file status;
    kernel_file_read(&status, "/proc/self", "status");
    /* The kernel keeps reserved huge pages out of RSS. */
    double reserved = kernel_file_bytes(&status, "HugetlbPages:");
    process_memory now = {
        .peak_bytes = (uint64_t)(kernel_file_bytes(&status, "VmHWM:") + reserved),
        .resident_bytes = (uint64_t)(kernel_file_bytes(&status, "VmRSS:") + reserved),
        .anonymous_bytes = (uint64_t)(kernel_file_bytes(&status, "RssAnon:") + reserved),
        .file_bytes = (uint64_t)kernel_file_bytes(&status, "RssFile:")};
    if (exact || now.file_bytes > file_bytes_then + file_bytes_then / 8) {
        written_bytes = written_file_bytes();
        file_bytes_then = now.file_bytes;
    }
    uint64_t moved = written_bytes < now.anonymous_bytes ? written_bytes : now.anonymous_bytes;
    now.anonymous_bytes -= moved;
    now.file_bytes += moved;
    return now;
}
