/* An allocator with no purge call, which takes FAT_MIB MiB as the process starts. */
#include <stdlib.h>
#include <sys/mman.h>

void *glibc_malloc(size_t size) __asm__("__libc_malloc");

void *malloc(size_t size) {
    return glibc_malloc(size);
}

__attribute__((constructor)) static void take_memory(void) {
    const char *mib = getenv("FAT_MIB");
    if (mib != NULL && mmap(NULL, strtoul(mib, NULL, 10) << 20, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
        abort();
}
