/* glibc's malloc, in a process that says at its exit how far its clock fell behind the real one. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void *__libc_malloc(size_t size);

void *malloc(size_t size) {
    return __libc_malloc(size);
}

__attribute__((destructor)) static void report(void) {
    struct timespec own, real;
    clock_gettime(CLOCK_MONOTONIC, &own);
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &real);
    double behind_ms =
        (double)(real.tv_sec - own.tv_sec) * 1e3 + (double)(real.tv_nsec - own.tv_nsec) / 1e6;
    int log = open("behind", O_WRONLY | O_CREAT | O_APPEND, 0600);
    dprintf(log, "%.0f\n", behind_ms);
}
